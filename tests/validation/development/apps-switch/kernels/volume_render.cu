// Casts a ray from each pixel through a cubic scan, front to back, until it leaves or turns opaque.
__device__ float mix(float a, float b, float t) { return a + t * (b - a); }

__device__ void clip(float origin, float direction, float& enter, float& leave) {
  float a = -origin / direction, b = (1 - origin) / direction;
  enter = fmaxf(enter, fminf(a, b));
  leave = fminf(leave, fmaxf(a, b));
}

__device__ float sample(const unsigned short* volume, int side, float x, float y, float z) {
  x = __saturatef(x) * (side - 1), y = __saturatef(y) * (side - 1), z = __saturatef(z) * (side - 1);
  int i = min(int(x), side - 2), j = min(int(y), side - 2), k = min(int(z), side - 2);
  const unsigned short *front = volume + (k * side + j) * side + i, *back = front + side * side;
  x -= i, y -= j, z -= k;
  return mix(mix(mix(front[0], front[1], x), mix(front[side], front[side + 1], x), y),
             mix(mix(back[0], back[1], x), mix(back[side], back[side + 1], x), y), z);
}

extern "C" __global__ void volume_render(const unsigned short* __restrict__ volume, const float4* __restrict__ palette,
                                         uchar4* __restrict__ image, int width, int height, int side, float angle,
                                         float density) {
  int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= width || row >= height) return;
  float u = 0.7f * (column + 0.5f - width / 2) / height, v = 0.7f * (row + 0.5f - height / 2) / height;
  float sine = __sinf(angle), cosine = __cosf(angle), norm = rsqrtf(u * u + v * v + 1);
  float3 eye = {0.5f - 2 * sine, 0.5f, 0.5f - 2 * cosine};
  float3 ray = {(sine + u * cosine) * norm, v * norm, (cosine - u * sine) * norm}, colour = {};
  float enter = 0, leave = 4, light = 1, step = 1.0f / side;
  clip(eye.x, ray.x, enter, leave);
  clip(eye.y, ray.y, enter, leave);
  clip(eye.z, ray.z, enter, leave);
  for (float t = enter; t < leave && light > 0.02f; t += step) {
    float value = sample(volume, side, eye.x + t * ray.x, eye.y + t * ray.y, eye.z + t * ray.z);
    float4 tissue = palette[min(int(value) >> 4, 255)];
    float absorbed = light * (1 - __expf(-tissue.w * density * step));
    colour.x += absorbed * tissue.x;
    colour.y += absorbed * tissue.y;
    colour.z += absorbed * tissue.z;
    light -= absorbed;
  }
  image[row * width + column] = make_uchar4(255 * colour.x, 255 * colour.y, 255 * colour.z, 255 * (1 - light));
}
