algorithm: classic
seed: 4
population: 6
rooms: 4
generations: 3
furniture: 2
classic:
  mutation: 0.02
