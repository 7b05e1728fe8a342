# evosweep train examples/furnished.yaml
# yaml-language-server: $schema=../docs/schemas/settings.schema.json
world: grid
blind: true # for a chassis with no dirt sensor
furniture: 6
walls: 1
seed: 2
default:
  max_nodes: 31
