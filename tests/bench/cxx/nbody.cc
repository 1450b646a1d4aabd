// One step of gravity between all pairs of bodies, with a vector class and range-for.
#include <cmath>
#include <span>

struct Vector {
  Vector& operator+=(const Vector& other) {
    x += other.x;
    y += other.y;
    z += other.z;
    return *this;
  }
  float x, y, z;
};

inline Vector operator-(const Vector& a, const Vector& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
inline Vector operator*(float s, const Vector& a) {
  return {s * a.x, s * a.y, s * a.z};
}
inline float dot(const Vector& a, const Vector& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

struct Body {
  Vector place;
  float mass;
  Vector velocity;
};

static void advance(std::span<Body> bodies, float dt, float softening) {
  for (auto& body : bodies) {
    Vector acceleration{0, 0, 0};
    for (const auto& other : bodies) {
      const auto d = other.place - body.place;
      const auto squared = dot(d, d) + softening;
      acceleration += other.mass / (squared * std::sqrt(squared)) * d;
    }
    body.velocity += dt * acceleration;
  }
  for (auto& body : bodies)
    body.place += dt * body.velocity;
}

extern "C" void kernel(int n, float dt, float softening, Body* bodies) {
  advance({bodies, bodies + n}, dt, softening);
}
