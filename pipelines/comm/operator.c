#if PF_SUM + PF_FUNC + PF_MYOP != 1
#error "a reduction needs exactly one of PF_SUM, PF_FUNC and PF_MYOP"
#endif
#if PF_MYOP
@TYPE@ @OP@(@TYPE@, @TYPE@);

#elif PF_FUNC
#define max(a, b) a < b ? b : a
#define min(a, b) b < a ? b : a
#define iand(a, b) a & b
#define ior(a, b) a | b
#define ieor(a, b) a ^ b
#endif
/* The left operand always comes from the lower ranks. */
static inline void pf_combine_@NAME@(
    const @TYPE@ *left, const @TYPE@ *right, @TYPE@ *result, int n) {
#if PF_SUM
  for (int k = 0; k < n; k++) result[k] = left[k] @OP@ right[k];
#else
  for (int k = 0; k < n; k++) result[k] = @OP@(left[k], right[k]);
#endif
}

#ifdef PF_CALLBACK
static void pf_apply_@NAME@(void *left, void *right, int *n, MPI_Datatype *type) {
  (void)type;
  pf_combine_@NAME@(left, right, right, *n);
}

#endif
