// Fits tracks with a Kalman filter of positions and velocities, a thread to a track. Hits are [step][axis][track], and
// one that lies outside the gate is ignored.
extern "C" __global__ void kalman(const REAL* __restrict__ hits, const REAL* __restrict__ intervals,
                                  REAL* __restrict__ states, REAL* __restrict__ misfits, int tracks, int steps,
                                  REAL noise, REAL gate) {
  int track = blockIdx.x * blockDim.x + threadIdx.x;
  if (track >= tracks) return;
  REAL x[6] = {}, p[6][6] = {}, misfit = 0;
#pragma unroll
  for (int i = 0; i < 6; ++i) {
    p[i][i] = 4;
#pragma unroll
    for (int j = 0; j < 6; ++j) p[i][j] += REAL(0.5);
  }
  for (int step = 0; step < steps; ++step) {
    REAL dt = intervals[step];
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      x[i] += dt * x[i + 3];
#pragma unroll
      for (int j = 0; j < 6; ++j) p[i][j] += dt * p[i + 3][j];
    }
#pragma unroll
    for (int i = 0; i < 3; ++i) {
#pragma unroll
      for (int j = 0; j < 6; ++j) p[j][i] += dt * p[j][i + 3];
      p[i + 3][i + 3] += dt * noise;
    }
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      REAL residual = hits[(size_t(step) * 3 + axis) * tracks + track] - x[axis], weight = 1 / (p[axis][axis] + noise);
      REAL distance = residual * residual * weight, column[6];
      if (distance > gate) continue;
      misfit += distance;
#pragma unroll
      for (int i = 0; i < 6; ++i) column[i] = p[i][axis];
#pragma unroll
      for (int i = 0; i < 6; ++i) {
        x[i] += column[i] * weight * residual;
#pragma unroll
        for (int j = 0; j <= i; ++j) p[j][i] = p[i][j] -= column[i] * weight * column[j];
      }
    }
  }
#pragma unroll
  for (int i = 0; i < 6; ++i) states[i * tracks + track] = x[i];
  misfits[track] = misfit;
}
