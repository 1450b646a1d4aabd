/* The test that arrays lie apart, and scratch memory. */
#include "basics.c"

#define polyloom_large_routine static __attribute__((__unused__, __noinline__))

/* Bytes in a regular pattern. Level 0 is length_[0] adjacent bytes. Each further level repeats the
   one before every step_ bytes, and is length_ bytes long from its first byte to its last. */
struct polyloom_pattern {
  int top_;
  unsigned long step_[6], length_[6];
};

/* Adds a level with times_ copies. Copies that touch or overlap are taken for one solid piece. */
polyloom_routine void polyloom_repeat(
    struct polyloom_pattern* bytes_, unsigned long step_, unsigned long times_) {
  const unsigned long length_ = bytes_->length_[bytes_->top_];
  if (times_ < 2) return;
  const int is_solid_ = step_ < length_ + !bytes_->top_ || bytes_->top_ == 5;
  bytes_->top_ = is_solid_ ? 0 : bytes_->top_ + 1;
  bytes_->step_[bytes_->top_] = step_;
  bytes_->length_[bytes_->top_] = length_ + (times_ - 1) * step_;
}

/* Whether level i_ of a_ and level k_ of b_, which starts gap_ bytes later, may share a byte.
   Where both repeat with one step, as two sections of one matrix do, their rows decide. */
polyloom_large_routine int polyloom_meet(const struct polyloom_pattern* a_, int i_,
    const struct polyloom_pattern* b_, int k_, long gap_) {
  if (gap_ >= (long)a_->length_[i_] || gap_ <= -(long)b_->length_[k_]) return 0;
  const long first_ = i_ ? (long)a_->step_[i_] : 0, second_ = k_ ? (long)b_->step_[k_] : 0;
  const long step_ = first_ > second_ ? first_ : second_;
  if (!step_) return 1;
  i_ -= first_ == step_;
  k_ -= second_ == step_;
  if ((long)a_->length_[i_] > step_ || (long)b_->length_[k_] > step_) return 1;
  gap_ = (gap_ % step_ + step_) % step_;
  return polyloom_meet(a_, i_, b_, k_, gap_) || polyloom_meet(a_, i_, b_, k_, gap_ - step_);
}

/* What the loops touch of an array, or of each row in a table of pointers: bytes_, from start_
   bytes after its address on. Bit k of the two masks stands for array k mod 64. All its rows lie
   between low_ and high_, and are_ascending_ if each starts after the one before has ended. */
struct polyloom_shape {
  struct polyloom_pattern bytes_;
  long start_;
  unsigned long self_, apart_, low_, high_;
  int are_ascending_;
};
/* Rows at equal distances. */
struct polyloom_span {
  unsigned long low_, step_, rows_;
  const struct polyloom_shape* shape_;
};
/* The spans of all arrays, and the shape of the one that was described last. */
struct polyloom_spans {
  struct polyloom_span* all_;
  unsigned long count_, room_;
  struct polyloom_shape* shape_;
  int bad_;
};

polyloom_routine unsigned long polyloom_end_of(const struct polyloom_span* span_) {
  const struct polyloom_pattern* bytes_ = &span_->shape_->bytes_;
  return span_->low_ + (span_->rows_ - 1) * span_->step_ + bytes_->length_[bytes_->top_];
}

polyloom_large_routine void polyloom_append(
    struct polyloom_spans* list_, struct polyloom_span span_) {
  if (list_->count_ == list_->room_ && !list_->bad_) {
    list_->room_ = 2 * list_->room_ + 16;
    void* more_ = __builtin_realloc(list_->all_, list_->room_ * sizeof span_);
    list_->bad_ = !more_;
    if (more_) list_->all_ = (struct polyloom_span*)more_;
  }
  if (!list_->bad_) list_->all_[list_->count_++] = span_;
}

/* Replaces the span at index k_ by its single rows. */
polyloom_large_routine void polyloom_cut(struct polyloom_spans* list_, unsigned long k_) {
  struct polyloom_span row_ = list_->all_[k_];
  const unsigned long rows_ = row_.rows_;
  list_->all_[k_].rows_ = row_.rows_ = 1;
  for (unsigned long r_ = 1; r_ < rows_; r_++) {
    row_.low_ += row_.step_;
    polyloom_append(list_, row_);
  }
}

/* Adds rows of the array that was described last, from the address first_ on. Null pointers
   stand for rows that are not in use. */
polyloom_large_routine void polyloom_note(
    struct polyloom_spans* list_, const volatile void* first_, long step_, long rows_) {
  struct polyloom_shape* shape_ = list_->shape_;
  const unsigned long length_ = shape_->bytes_.length_[shape_->bytes_.top_];
  const long lowest_ = shape_->start_ + (step_ < 0 ? (rows_ - 1) * step_ : 0);
  const struct polyloom_span span_ = {(unsigned long)first_ + (unsigned long)lowest_,
      (unsigned long)(step_ < 0 ? -step_ : step_), (unsigned long)rows_, shape_};
  if (!length_ || (!first_ && (rows_ == 1 || !step_))) return;
  if (rows_ > 1 && span_.step_ < length_ && (shape_->self_ & shape_->apart_)) list_->bad_ = 1;
  if (span_.low_ < shape_->high_) shape_->are_ascending_ = 0;
  if (span_.low_ < shape_->low_) shape_->low_ = span_.low_;
  if (polyloom_end_of(&span_) > shape_->high_) shape_->high_ = polyloom_end_of(&span_);
  polyloom_append(list_, span_);
}

/* Adds the rows whose address_ is given in terms of polyloom_row. The first inner loop, which
   compilers vectorise, tells whether all lie at equal distances, as allocators mostly put them.
   Otherwise the second finds how many do. */
#define polyloom_note_rows(list_, first_, last_, address_) \
  for (long polyloom_row = (first_); polyloom_row <= (last_);) { \
    struct { \
      long row_; \
      unsigned long at_, step_, next_, odd_; \
    } polyloom_even = {polyloom_row, (unsigned long)(address_), 0, 0, polyloom_row > (first_)}; \
    polyloom_row += polyloom_row < (last_); \
    polyloom_even.step_ = (unsigned long)(address_) - polyloom_even.at_; \
    if (!polyloom_even.odd_) \
      for (polyloom_row = polyloom_even.row_, polyloom_even.next_ = polyloom_even.at_; \
          polyloom_row <= (last_); polyloom_row++, polyloom_even.next_ += polyloom_even.step_) \
        polyloom_even.odd_ |= (unsigned long)(address_) ^ polyloom_even.next_; \
    if (polyloom_even.odd_) \
      for (polyloom_row = polyloom_even.row_, polyloom_even.next_ = polyloom_even.at_; \
          polyloom_row <= (last_) && (unsigned long)(address_) == polyloom_even.next_; \
          polyloom_row++) \
        polyloom_even.next_ += polyloom_even.step_; \
    if (polyloom_row < polyloom_even.row_ + 4) polyloom_row = polyloom_even.row_ + 1; \
    polyloom_note(list_, (void*)polyloom_even.at_, (long)polyloom_even.step_, \
        polyloom_row - polyloom_even.row_); \
  }

/* Describes the next array. For each dimension, box_ has the bytes from one element to the next,
   and the first subscript, the last, and their step. The rows of an array that is written must
   not run into each other. */
polyloom_large_routine void polyloom_describe(struct polyloom_spans* list_,
    struct polyloom_shape* shape_, double size_, int array_, unsigned long apart_, int written_,
    int rank_, const double* box_) {
  struct polyloom_pattern* bytes_ = &shape_->bytes_;
  double start_ = 0, reach_ = size_;
  unsigned long times_[64] = {0}, steps_[64] = {0};
  list_->shape_ = shape_;
  __builtin_memset(shape_, 0, sizeof *shape_);
  shape_->self_ = 1UL << array_ % 64;
  shape_->apart_ = apart_;
  shape_->low_ = -1UL;
  shape_->are_ascending_ = 1;
  for (int d_ = 0; d_ < 4 * rank_; d_ += 4)
    if (box_[d_ + 1] > box_[d_ + 2]) return;
  for (int d_ = 0; d_ < 4 * rank_; d_ += 4)
    reach_ += (__builtin_fabs(box_[d_]) + 1) * box_[d_ + 3] *
              (__builtin_fabs(box_[d_ + 1]) + __builtin_fabs(box_[d_ + 2]));
  if (!(reach_ < 0x1p50)) list_->bad_ = 1;
  if (list_->bad_) return;
  for (int d_ = 0; d_ < rank_; d_++, box_ += 4) {
    const long more_ = (long)(box_[2] - box_[1]) / (long)box_[3];
    const unsigned long step_ = more_ ? (unsigned long)(__builtin_fabs(box_[0]) * box_[3]) : 0;
    int k_ = d_;
    start_ += box_[0] * (box_[1] + (box_[0] < 0 ? (double)more_ * box_[3] : 0));
    for (; k_ > 0 && steps_[k_ - 1] > step_; k_--)
      steps_[k_] = steps_[k_ - 1], times_[k_] = times_[k_ - 1];
    steps_[k_] = step_, times_[k_] = (unsigned long)more_ + 1;
  }
  shape_->start_ = (long)start_;
  bytes_->length_[0] = (unsigned long)size_;
  for (int d_ = 0; d_ < rank_; d_++) {
    if (written_ && times_[d_] > 1 && steps_[d_] < bytes_->length_[bytes_->top_]) list_->bad_ = 1;
    polyloom_repeat(bytes_, steps_[d_], times_[d_]);
  }
}

extern void polyloom_qsort(void*, __SIZE_TYPE__, __SIZE_TYPE__, int (*)(const void*, const void*))
    polyloom_symbol(qsort);
/* For qsort: the order of two records that each start with an unsigned long. */
polyloom_routine int polyloom_by_first(const void* a_, const void* b_) {
  const unsigned long x_ = *(const unsigned long*)a_, y_ = *(const unsigned long*)b_;
  return (x_ > y_) - (x_ < y_);
}

polyloom_routine int polyloom_exclude(
    const struct polyloom_shape* a_, const struct polyloom_shape* b_) {
  return (a_->apart_ & b_->self_) && (b_->apart_ & a_->self_);
}

/* Whether two spans that must lie apart may share a byte. */
polyloom_large_routine int polyloom_clash(struct polyloom_spans* list_) {
  struct polyloom_span *all_ = list_->all_, *end_ = all_ + list_->count_;
  polyloom_qsort(all_, list_->count_, sizeof *all_, polyloom_by_first);
  for (struct polyloom_span* a_ = all_; a_ < end_; a_++)
    for (struct polyloom_span* b_ = a_ + 1; b_ < end_ && b_->low_ < polyloom_end_of(a_); b_++) {
      if (!polyloom_exclude(a_->shape_, b_->shape_)) continue;
      struct polyloom_pattern x_ = a_->shape_->bytes_, y_ = b_->shape_->bytes_;
      polyloom_repeat(&x_, a_->step_, a_->rows_);
      polyloom_repeat(&y_, b_->step_, b_->rows_);
      if (polyloom_meet(&x_, x_.top_, &y_, y_.top_, (long)(b_->low_ - a_->low_))) return 1;
    }
  return 0;
}

/* Whether the arrays that must lie apart do. It compares whole arrays, then spans, then single
   rows, and gives up rather than sort more than most_ of them. Frees the list. */
polyloom_large_routine int polyloom_apart(
    struct polyloom_spans* list_, const struct polyloom_shape* shapes_, int arrays_, double most_) {
  int is_open_ = 0;
  for (const struct polyloom_shape* a_ = shapes_; a_ < shapes_ + arrays_; a_++)
    for (const struct polyloom_shape* b_ = shapes_; b_ <= a_; b_++)
      if (polyloom_exclude(a_, b_))
        is_open_ |= a_ == b_ ? !a_->are_ascending_ : a_->low_ < b_->high_ && b_->low_ < a_->high_;
  const unsigned long spans_ = list_->count_;
  if (is_open_ && !list_->bad_ && ((double)spans_ > most_ + arrays_ || polyloom_clash(list_))) {
    for (unsigned long k_ = 0; k_ < spans_ && (double)list_->count_ <= most_; k_++)
      polyloom_cut(list_, k_);
    if (list_->count_ == spans_ || (double)list_->count_ > most_ || polyloom_clash(list_))
      list_->bad_ = 1;
  }
  __builtin_free(list_->all_);
  return !list_->bad_;
}

/* Scratch memory in aligned slices: one, or one for each thread. */
struct polyloom_scratch {
  void* memory_;
  unsigned long slice_;
};

/* The memory is null if there is none, or unless it is wanted. */
polyloom_routine struct polyloom_scratch polyloom_allocate(int wanted_, double size_, int slices_) {
  struct polyloom_scratch new_ = {0, 0};
  if (wanted_ && size_ * slices_ < 0x1p40) {
    new_.slice_ = (unsigned long)size_ / 64 * 64 + 128;
    new_.memory_ = __builtin_malloc(new_.slice_ * slices_);
  }
  return new_;
}

polyloom_routine void* polyloom_slice(struct polyloom_scratch all_, int slice_, long offset_) {
  return (char*)all_.memory_ + -(unsigned long)all_.memory_ % 64 + slice_ * all_.slice_ + offset_;
}
