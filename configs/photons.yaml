title: Diffuse light on a scattering slab
plugins: [../experiments/photon.hpp]
data:
  thickness: 2
  albedo: 0.9
  anisotropy: 0.75
inputs:
  u: uniform()
model:
  cosine: sqrt(u)   # Light from the whole sky; --set cosine=1 makes it a beam.
  history: photon(thickness, albedo, anisotropy, cosine, layers=10)
outputs:
  reflected: mean(history.reflected)
  transmitted: mean(history.transmitted)
  absorbed: mean(history.absorbed)
