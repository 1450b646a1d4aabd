// One step of gravity between all pairs of bodies.
#include "../harness.h"

#include <math.h>

typedef struct {
  float x, y, z, mass, vx, vy, vz;
} Body;

KERNEL void kernel(int n, float dt, float softening, Body* body) {
#pragma scop
  for (int i = 0; i < n; i++) {
    float ax = 0.0f, ay = 0.0f, az = 0.0f;
    for (int j = 0; j < n; j++) {
      float dx = body[j].x - body[i].x;
      float dy = body[j].y - body[i].y;
      float dz = body[j].z - body[i].z;
      float squared = dx * dx + dy * dy + dz * dz + softening;
      float pull = body[j].mass / (squared * sqrtf(squared));
      ax += pull * dx;
      ay += pull * dy;
      az += pull * dz;
    }
    body[i].vx += dt * ax;
    body[i].vy += dt * ay;
    body[i].vz += dt * az;
  }
  for (int i = 0; i < n; i++) {
    body[i].x += dt * body[i].vx;
    body[i].y += dt * body[i].vy;
    body[i].z += dt * body[i].vz;
  }
#pragma endscop
}

void benchmark(Bench* bench) {
  const int n = pick(bench, 16, 403, 9000, 40000);
  Body* body = floats(bench, 7 * n);
  for (int i = 0; i < n; i++)
    body[i].mass += 1.5f;
  while (repeat(bench))
    kernel(n, 0.01f, 1e-4f, body);
}
