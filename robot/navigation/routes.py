"""The cheapest ways over a chart's roads (Dijkstra), and the dirt that is most worth going to."""

from robot.navigation.chart import Guide

FAR_M = 1e9
FULL_NODE_CELLS = 16.0
_LEAST_DIRT = 0.4  # cells' worth, at a goal
_NEAR_M = 0.5  # a stroke finds what is nearer than this


def _push(guide: Guide, size: int, key: float, node: int) -> int:
    keys, nodes, place = guide.heap_keys, guide.heap_nodes, size
    while place and keys[(place - 1) >> 1] > key:
        keys[place], nodes[place] = keys[(place - 1) >> 1], nodes[(place - 1) >> 1]
        place = (place - 1) >> 1
    keys[place], nodes[place] = key, node
    return size + 1


def _pop(guide: Guide, size: int) -> int:
    keys, nodes, place, size = guide.heap_keys, guide.heap_nodes, 0, size - 1
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += 1 if child + 1 < size and keys[child + 1] < keys[child] else 0
        if keys[child] >= keys[size]:
            break
        keys[place], nodes[place], place = keys[child], nodes[child], child
    keys[place], nodes[place] = keys[size], nodes[size]
    return size


def dirt_around(guide: Guide, node: int) -> float:
    """From 0 to about 1. A node counts for as much as several of its neighbours."""
    roads, total = guide.chart.roads, 3 * guide.node_dirt[node]
    for link in range(roads.firsts[node], roads.firsts[node + 1]):
        total += guide.node_dirt[roads.ends[link]]
    return float(total / (7 * FULL_NODE_CELLS))


def _attraction(guide: Guide, node: int) -> float:
    return float(dirt_around(guide, node) * guide.appeal[node]) if guide.node_dirt[node] > _LEAST_DIRT else 0.0


def _begin_search(guide: Guide, source: int) -> int:
    """Returns the size of the heap, as do the steps that follow."""
    for node in range(len(guide.ways_m)):
        guide.ways_m[node] = FAR_M
    guide.ways_m[source], guide.parents[source] = 0.0, source
    return _push(guide, 0, 0.0, source)


def _settle_nearest(guide: Guide, size: int) -> int:
    """Follow the links of the node on top of the heap. The next one there is never out of date."""
    roads, ways_m, node = guide.chart.roads, guide.ways_m, guide.heap_nodes[0]
    size = _pop(guide, size)
    for link in range(roads.firsts[node], roads.firsts[node + 1]):
        end = roads.ends[link]
        further_m = ways_m[node] + roads.lengths_m[link] + guide.tolls_m[node] + guide.tolls_m[end]
        if further_m < ways_m[end]:
            ways_m[end], guide.parents[end] = further_m, node
            size = _push(guide, size, further_m, end)
    while size and guide.heap_keys[0] > ways_m[guide.heap_nodes[0]]:
        size = _pop(guide, size)
    return size


def find_ways(guide: Guide, source: int, until: int) -> None:
    """Fill in the ways from `source`, to a little beyond the node `until`."""
    size = _begin_search(guide, source)
    while size and guide.heap_keys[0] <= guide.ways_m[until] + 1:
        size = _settle_nearest(guide, size)


def best_goal(guide: Guide, source: int, halving_m: float, least_worth: float) -> int:
    """The node that is most worth going to, or -1 if none is worth `least_worth`."""
    most = 0.0
    for node in range(len(guide.ways_m)):
        most = max(most, _attraction(guide, node))
    size, goal, best = _begin_search(guide, source), -1, least_worth
    while size:
        way_m, node = guide.heap_keys[0], guide.heap_nodes[0]
        nearness = halving_m / (halving_m + way_m)
        if most * nearness <= best:
            break
        worth = _attraction(guide, node) * nearness
        if way_m > _NEAR_M and worth > best:
            goal, best = node, worth
        size = _settle_nearest(guide, size)
    return goal
