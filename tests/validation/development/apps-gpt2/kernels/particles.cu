// Moves particles that are stored as an array of structures.
struct Particle {
  float position[3], velocity[3], mass, rest[EXTRA];
};
extern "C" __global__ void particles(Particle* all, float dt) {
  Particle& p = all[blockIdx.x * blockDim.x + threadIdx.x];
  p.velocity[2] -= dt * p.mass;
  for (int axis = 0; axis < 3; ++axis) p.position[axis] += dt * p.velocity[axis];
}
