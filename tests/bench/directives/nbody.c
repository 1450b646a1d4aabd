// One step of gravity between all pairs of bodies, with directives from a macro.
#include <math.h>

#define PARALLEL_FOR _Pragma("omp parallel for")

typedef struct {
  float x, y, z, mass, vx, vy, vz;
} Body;

void kernel(int n, float dt, float softening, Body* body) {
  PARALLEL_FOR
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
  PARALLEL_FOR
  for (int i = 0; i < n; i++) {
    body[i].x += dt * body[i].vx;
    body[i].y += dt * body[i].vy;
    body[i].z += dt * body[i].vz;
  }
}
