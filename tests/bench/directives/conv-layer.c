// A 3 x 3 convolution layer, with its planes and rows collapsed.
void kernel(int outputs, int inputs, int h, int w, const float* in, const float* weight,
            const float* bias, float* out) {
#pragma omp parallel for collapse(2)
  for (int o = 0; o < outputs; o++)
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++) {
        float sum = bias[o];
        for (int c = 0; c < inputs; c++)
          for (int ky = 0; ky < 3; ky++)
            for (int kx = 0; kx < 3; kx++)
              sum += in[(c * (h + 2) + y + ky) * (w + 2) + x + kx] *
                     weight[((o * inputs + c) * 3 + ky) * 3 + kx];
        out[(o * h + y) * w + x] = sum;
      }
}
