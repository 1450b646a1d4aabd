// A convolution layer, with the width of its filters as the argument of a member template.
#include "views.h"

struct Layer {
  template <int Width>
  void apply(Tensor<const float> in, Tensor<float> out) const {
    for (int o = 0; o < out.layers; ++o)
      for (int y = 0; y < out.rows; ++y)
        for (int x = 0; x < out.columns; ++x) {
          auto sum = bias[o];
          for (int c = 0; c < in.layers; ++c)
            for (int ky = 0; ky < Width; ++ky)
              for (int kx = 0; kx < Width; ++kx)
                sum +=
                    in(c, y + ky, x + kx) * weight[((o * in.layers + c) * Width + ky) * Width + kx];
          out(o, y, x) = sum;
        }
  }

  const float *weight, *bias;
};

extern "C" void kernel(int outputs, int inputs, int h, int w, const float* in, const float* weight,
                       const float* bias, float* out) {
  Layer{weight, bias}.apply<3>({in, inputs, h + 2, w + 2}, {out, outputs, h, w});
}
