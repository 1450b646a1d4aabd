#include "mpi/runtime.hpp"

// It includes no header of the C library, since it stands before the user's feature macros.
namespace polyloom {

std::string withPrefix(std::string_view text, const std::string& prefix) {
  std::string result;
  for (const char c : text) result += c == '@' ? prefix : std::string(1, c);
  return result;
}

std::string_view cStartUp() {
  return R"(
/* The first rank runs the program. The others wait until it has a region for them. */
extern int @sleep(unsigned) __asm__("usleep"), @process(void) __asm__("getpid");
/* All files share this. Its state is 0 on a single rank, 1 while the others wait, and 2 while they
   work. A process that the first rank forks has no others. */
struct @shared { int state_, process_; } @shared __asm__("polyloom_mpi_shared")
    __attribute__((__common__, __visibility__("hidden")));
static int @has_started;
static inline int @ready(void) { return @shared.state_ && @shared.process_ == @process(); }
typedef void @routine(const long *);
static void @meet(int idles_) {
  MPI_Request request_;
  MPI_Ibarrier(MPI_COMM_WORLD, &request_);
  for (int done_ = 0, tries_ = 0; !done_; tries_ += tries_ < 1000) {
    if (idles_ && tries_ == 1000) @sleep(100);
    MPI_Test(&request_, &done_, MPI_STATUS_IGNORE);
  }
}
static void @lock(void) {
  while (!__sync_bool_compare_and_swap(&@shared.state_, 1, 2)) @sleep(100);
}
__attribute__((__constructor__(101))) static void @start(void) {
  int started_, level_, rank_, ranks_;
  long order_[4];
  MPI_Initialized(&started_);
  if (started_) return;
  MPI_Init_thread(0, 0, MPI_THREAD_SERIALIZED, &level_);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  @has_started = 1;
  @shared.process_ = @process();
  @shared.state_ = ranks_ > 1;
  while (rank_ > 0) {
    @meet(1);
    @broadcast(order_, 4, 0);
    if (order_[0] == 0) {
      MPI_Finalize();
      __builtin__Exit(0);
    }
    ((@routine *)((long)&@shared + order_[0]))(order_);
  }
}
__attribute__((__destructor__(101))) static void @stop(void) {
  long order_[4] = {0, 0, 0, 0};
  if (!@has_started || @shared.process_ != @process()) return;
  if (@shared.state_) @lock();
  @meet(0);
  @broadcast(order_, 4, 0);
  @shared.state_ = 0;
  MPI_Finalize();
}
)";
}

std::string_view cRegionSupport() {
  return R"(
extern int @print(int, const char *, ...) __asm__("dprintf");
extern int @advise(void *, unsigned long, int) __asm__("madvise");
extern int @page(void) __asm__("getpagesize");
/* Where the elements of an array lie: the first one, its subscripts, and the strides in bytes. */
struct @view { char *base_; long first_[8], stride_[8]; };
/* Keys number the elements of all arrays, each by rows within the box that the region uses. */
struct @array {
  long rank_, bytes_, key_, size_, first_[8], extent_[8];
  struct @view user_, own_;
  void *memory_;
};
struct @stage {
  long cycle_, first_, last_;
  @routine *work_, *in_, *out_, *uses_, *keeps_, *to_[65];
};
struct @run { long key_, length_; };
static struct {
  long values_[128], box_[3 * 8 * 128], sizes_, arrays_, dimensions_, stages_, runs_, room_;
  /* The bytes that may still arrive before old ones are dropped. */
  long credit_;
  int rank_, ranks_;
  const volatile void *const *addresses_;
  struct @array array_[128];
  struct @stage stage_[64];
  struct @run *run_;
  /* For the loops: each array's memory, then its offset and strides in elements. */
  void *data_[128];
  long layout_[128][9];
  unsigned char *buffer_;
} @job;
/* A longer message goes in pieces of this many bytes. */
enum { @piece = 1 << 22 };

static void @fail(void) {
  @print(2, "polyloom: rank %d is out of memory\n", @job.rank_);
  MPI_Abort(MPI_COMM_WORLD, 1);
}
static void *@resize(void *old_, double bytes_) {
  void *new_ = bytes_ < 1e18 ? __builtin_realloc(old_, (unsigned long)bytes_ + 1) : 0;
  if (!new_) @fail();
  return new_;
}

/* A box has the first, the last and the second subscript of each dimension. */
static void @clear(long *box_, const long *dimensions_) {
  for (long d_ = 0; d_ < 3 * *dimensions_; d_++) box_[d_] = d_ % 3 ? -(1L << 61) : 1L << 61;
}
static void @widen(long *box_, const long *range_) {
  box_ += 3 * range_[0];
  if (range_[1] > range_[2]) return;
  if (box_[0] > range_[1]) box_[0] = range_[1];
  if (box_[1] < range_[2]) box_[1] = range_[2];
  box_[2] = box_[0] + (box_[0] < box_[1]);
}

/* Adds a run to the next message: an array, its leading subscripts, and a range of the last. */
static inline void @note(const long *run_) {
  const struct @array *array_ = &@job.array_[*run_++];
  const long length_ = array_->rank_ ? run_[array_->rank_] - run_[array_->rank_ - 1] + 1 : 1;
  long key_ = 0;
  if (length_ <= 0) return;
  for (int d_ = 0; d_ < array_->rank_; d_++)
    key_ = key_ * array_->extent_[d_] + run_[d_] - array_->first_[d_];
  if (@job.runs_ == @job.room_) {
    @job.room_ = 2 * @job.room_ + 64;
    @job.run_ = @resize(@job.run_, (double)@job.room_ * sizeof *@job.run_);
  }
  @job.run_[@job.runs_++] = (struct @run){array_->key_ + key_, length_};
}
/* Sorts the runs and joins those that meet. */
static void @merge(void) {
  struct @run *run_ = @job.run_;
  long kept_ = 0;
  for (long gap_ = @job.runs_; gap_ > 1;) {
    gap_ = gap_ * 4 / 9 | 1;
    for (long i_ = gap_, j_; i_ < @job.runs_; i_++) {
      const struct @run next_ = run_[i_];
      for (j_ = i_; j_ >= gap_ && run_[j_ - gap_].key_ > next_.key_; j_ -= gap_)
        run_[j_] = run_[j_ - gap_];
      run_[j_] = next_;
    }
  }
  for (long i_ = 1; i_ < @job.runs_; i_++) {
    const long start_ = run_[i_].key_ - run_[kept_].key_;
    if (start_ > run_[kept_].length_)
      run_[++kept_] = run_[i_];
    else if (start_ + run_[i_].length_ > run_[kept_].length_)
      run_[kept_].length_ = start_ + run_[i_].length_;
  }
  if (@job.runs_ > 0) @job.runs_ = kept_ + 1;
}
static struct @array *@owner(long key_) {
  struct @array *array_ = @job.array_;
  while (key_ >= array_->key_ + array_->size_) array_++;
  return array_;
}
/* The address of a run's first element. Cuts the run to what lies next to that in memory. */
static char *@locate(const struct @array *array_, const struct @view *view_, struct @run *run_) {
  const long index_ = run_->key_ - array_->key_;
  long offset_ = 0, rest_ = index_, span_ = 1, dense_ = 1;
  for (long d_ = array_->rank_ - 1; d_ >= 0; rest_ /= array_->extent_[d_--]) {
    offset_ +=
        (rest_ % array_->extent_[d_] + array_->first_[d_] - view_->first_[d_]) * view_->stride_[d_];
    dense_ = dense_ && view_->stride_[d_] == span_ * array_->bytes_;
    if (dense_) span_ *= array_->extent_[d_];
  }
  if (run_->length_ > span_ - index_ % span_) run_->length_ = span_ - index_ % span_;
  return view_->base_ + offset_;
}

/* A message on its way: the bytes that are left, and those of its next piece that are in place. */
struct @message { int peer_, sends_; long left_, used_; };
static void @pass(const struct @message *message_, void *bytes_, long size_) {
  unsigned char none_ = 0;
  if (message_->sends_)
    @exchange(bytes_, &none_, (int)size_, message_->peer_, -1);
  else
    @exchange(&none_, bytes_, (int)size_, -1, message_->peer_);
}
static void @move(struct @message *message_, char *at_, long bytes_) {
  while (bytes_ > 0) {
    const long size_ = message_->left_ < @piece ? message_->left_ : @piece;
    const long part_ = bytes_ < size_ - message_->used_ ? bytes_ : size_ - message_->used_;
    if (part_ == size_) {
      @pass(message_, at_, size_);
    } else if (message_->sends_) {
      __builtin_memcpy(@job.buffer_ + message_->used_, at_, part_);
      if (message_->used_ + part_ == size_) @pass(message_, @job.buffer_, size_);
    } else {
      if (message_->used_ == 0) @pass(message_, @job.buffer_, size_);
      __builtin_memcpy(at_, @job.buffer_ + message_->used_, part_);
    }
    at_ += part_;
    bytes_ -= part_;
    message_->used_ = (message_->used_ + part_) % size_;
    if (message_->used_ == 0) message_->left_ -= size_;
  }
}
/* Sends or receives the runs, in the user's arrays or in those that the loops use. */
static void @transfer(int peer_, int sends_, int users_) {
  struct @message message_ = {peer_, sends_, 0, 0};
  @merge();
  for (long r_ = 0; r_ < @job.runs_; r_++)
    message_.left_ += @job.run_[r_].length_ * @owner(@job.run_[r_].key_)->bytes_;
  if (!sends_) @job.credit_ -= message_.left_;
  for (long r_ = 0; r_ < @job.runs_; r_++) {
    const struct @array *array_ = @owner(@job.run_[r_].key_);
    for (struct @run rest_ = @job.run_[r_], run_; rest_.length_ > 0;) {
      run_ = rest_;
      char *at_ = @locate(array_, users_ ? &array_->user_ : &array_->own_, &run_);
      if (peer_ != @job.rank_) {
        @move(&message_, at_, run_.length_ * array_->bytes_);
      } else if (array_->memory_) {
        char *own_ = @locate(array_, &array_->own_, &run_);
        __builtin_memcpy(sends_ ? own_ : at_, sends_ ? at_ : own_, run_.length_ * array_->bytes_);
      }
      rest_ = (struct @run){rest_.key_ + run_.length_, rest_.length_ - run_.length_};
    }
  }
  @job.runs_ = 0;
}

/* Finds block k of those that a rank owns among the places of range. False if there is none. */
static int @block(const struct @stage *stage_, long rank_, long k_, const long *range_,
    long *block_) {
  const long cycle_ = stage_->cycle_, ranks_ = @job.ranks_;
  if (cycle_ == 0) {
    const long places_ = stage_->last_ - stage_->first_ + 1;
    if (k_ > 0 || places_ <= 0) return 0;
    block_[0] = stage_->first_ + (places_ * rank_ + ranks_ - 1) / ranks_;
    block_[1] = stage_->first_ + (places_ * rank_ + places_ - 1) / ranks_;
  } else {
    const long first_ = range_[0] / cycle_ - (range_[0] % cycle_ < 0);
    block_[0] = (first_ + ((rank_ - first_) % ranks_ + ranks_) % ranks_ + k_ * ranks_) * cycle_;
    block_[1] = block_[0] + cycle_ - 1;
  }
  if (block_[0] < range_[0]) block_[0] = range_[0];
  if (block_[1] > range_[1]) block_[1] = range_[1];
  return block_[0] <= block_[1];
}
/* Calls a routine for each block that a rank has in a stage, as the first or the second block. */
static void @visit(@routine *routine_, const struct @stage *stage_, int rank_, int second_) {
  const long all_[2] = {stage_->first_, stage_->last_};
  for (long k_ = 0; routine_ && @block(stage_, rank_, k_, all_, @job.values_ + 2 * second_); k_++)
    routine_(@job.values_);
}

/* The next array: its rank, and the size of an element. */
static void @array(const long *shape_) {
  struct @array *array_ = &@job.array_[@job.arrays_];
  *array_ = (struct @array){.rank_ = shape_[0], .bytes_ = shape_[1], .size_ = 1};
  if (@job.arrays_++ > 0) array_->key_ = array_[-1].key_ + array_[-1].size_ + 1;
  if (@job.rank_ == 0) array_->user_.base_ = (char *)(long)*@job.addresses_++;
  for (int d_ = 0; d_ < array_->rank_; d_++) {
    const long *box_ = @job.box_ + 3 * @job.dimensions_++;
    array_->first_[d_] = array_->user_.first_[d_] = box_[0];
    array_->size_ *= array_->extent_[d_] = box_[1] - box_[0] + 1;
    if (@job.rank_ > 0) continue;
    array_->user_.stride_[d_] = (long)*@job.addresses_++ - (long)array_->user_.base_;
    if (box_[0] == box_[1]) array_->user_.stride_[d_] = array_->bytes_;
  }
}
/* The next stage: its routines, the length of a block or 0, and its first and last place. */
static void @stage(@routine *work_, @routine *in_, @routine *out_, @routine *uses_,
    @routine *keeps_, const long *places_) {
  @job.stage_[@job.stages_++] =
      (struct @stage){places_[0], places_[1], places_[2], work_, in_, out_, uses_, keeps_, {0}};
}
/* What a step sends to a stage. After the last stage come the results for the first rank. */
static inline void @link(@routine *sends_, const long *stages_) {
  @job.stage_[stages_[0]].to_[stages_[1]] = sends_;
}
/* The first rank works in the user's array if its rows are dense. Others get the box that they
   use. With blocks dealt round they get addresses for all; what is not touched takes no memory. */
static void @provide(struct @array *array_, const long *box_, int has_gaps_) {
  int dense_ = @job.rank_ == 0;
  double bytes_ = (double)array_->bytes_;
  for (long d_ = 0; d_ < array_->rank_; d_++) {
    const long stride_ = array_->user_.stride_[d_];
    if (d_ + 1 < array_->rank_ ? stride_ % array_->bytes_ : stride_ != array_->bytes_) dense_ = 0;
  }
  array_->own_ = array_->user_;
  if (dense_) return;
  for (long d_ = array_->rank_ - 1; d_ >= 0; d_--) {
    long first_ = array_->first_[d_], last_ = first_ + array_->extent_[d_] - 1;
    if (!has_gaps_ && first_ < box_[3 * d_]) first_ = box_[3 * d_];
    if (!has_gaps_ && last_ > box_[3 * d_ + 1]) last_ = box_[3 * d_ + 1];
    array_->own_.first_[d_] = first_ <= last_ ? first_ : 0;
    array_->own_.stride_[d_] = (long)bytes_;
    bytes_ *= first_ <= last_ ? (double)(last_ - first_ + 1) : 0;
  }
  array_->memory_ = @resize(0, bytes_ + 4096);
  array_->own_.base_ = (char *)array_->memory_ + -(unsigned long)array_->memory_ % 4096;
  /* Huge pages take less time to touch. */
  if (bytes_ > @piece) @advise(array_->own_.base_, (unsigned long)bytes_, has_gaps_ ? 15 : 14);
}
/* Passes the first or the last values of each rank between it and the user's arrays. */
static void @deal(int inward_) {
  for (int rank_ = 0; rank_ < @job.ranks_; rank_++) {
    if (@job.rank_ > 0 && @job.rank_ != rank_) continue;
    for (const struct @stage *stage_ = @job.stage_; stage_ < @job.stage_ + @job.stages_; stage_++)
      @visit(inward_ ? stage_->in_ : stage_->out_, stage_, rank_, 0);
    @transfer(@job.rank_ ? 0 : rank_, inward_ == !@job.rank_, !@job.rank_);
  }
}
static void @scatter(void) {
  const long *box_ = @job.box_;
  int has_gaps_ = 0;
  @clear(@job.box_, &@job.dimensions_);
  for (const struct @stage *stage_ = @job.stage_; stage_ < @job.stage_ + @job.stages_; stage_++) {
    @visit(stage_->uses_, stage_, @job.rank_, 0);
    has_gaps_ = has_gaps_ || stage_->cycle_ > 0;
  }
  for (long a_ = 0; a_ < @job.arrays_; box_ += 3 * @job.array_[a_++].rank_) {
    struct @array *array_ = &@job.array_[a_];
    long *layout_ = @job.layout_[a_];
    @provide(array_, box_, has_gaps_);
    @job.data_[a_] = array_->own_.base_;
    layout_[0] = 0;
    for (int d_ = 0; d_ < array_->rank_; d_++) {
      layout_[1 + d_] = array_->own_.stride_[d_] / array_->bytes_;
      layout_[0] -= layout_[1 + d_] * array_->own_.first_[d_];
    }
  }
  @deal(1);
  @job.credit_ = @piece / 4;
}
static void @gather(void) {
  @deal(0);
  for (long a_ = 0; a_ < @job.arrays_; a_++) __builtin_free(@job.array_[a_].memory_);
}
static void @work(const struct @stage *stage_, long k_, const long *range_) {
  long values_[128];
  __builtin_memcpy(values_, @job.values_, sizeof values_);
  @block(stage_, @job.rank_, k_, range_, values_);
  stage_->work_(values_);
}
/* One step: its stage, its first and last place, the number of loops around it and their values.
   In round d each rank sends to the one d further on. Every other group of d ranks receives
   first, so no ring of ranks waits to send. */
static void @step(const long *step_) {
  const struct @stage *stage_ = &@job.stage_[step_[0]];
  const int rank_ = @job.rank_, ranks_ = @job.ranks_;
  @routine *finishes_ = stage_->to_[@job.stages_];
  long blocks_ = 0;
  for (long k_ = 0; k_ < step_[3]; k_++) @job.values_[4 + @job.sizes_ + k_] = step_[4 + k_];
  while (@block(stage_, rank_, blocks_, step_ + 1, @job.values_)) blocks_++;
  if (blocks_ == 1) {
    @work(stage_, 0, step_ + 1);
  } else if (blocks_ > 1) {
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic)
#endif
    for (long k_ = 0; k_ < blocks_; k_++) @work(stage_, k_, step_ + 1);
  }
  for (int turn_ = 2; turn_ < 2 * ranks_; turn_++) {
    const int d_ = turn_ / 2, sends_ = rank_ / d_ % 2 == turn_ % 2;
    const int peer_ = (rank_ + (sends_ ? d_ : ranks_ - d_)) % ranks_;
    for (long k_ = 0; @block(stage_, sends_ ? rank_ : peer_, k_, step_ + 1, @job.values_); k_++) {
      for (long s_ = 0; s_ < @job.stages_; s_++)
        @visit(stage_->to_[s_], &@job.stage_[s_], sends_ ? peer_ : rank_, 1);
      if (finishes_ && (sends_ ? peer_ : rank_) == 0) finishes_(@job.values_);
    }
    @transfer(peer_, sends_, 0);
  }
  if (!finishes_ || rank_ > 0 || step_[1] > step_[2]) return;
  __builtin_memcpy(@job.values_, step_ + 1, 2 * sizeof *step_);
  finishes_(@job.values_);
  @transfer(0, 0, 1);
}

/* Gives back the pages of an array that lie between two keys. */
static inline void @release(const struct @array *array_, long from_, long to_) {
  const long page_ = @page(), base_ = (long)array_->own_.base_ - array_->key_ * array_->bytes_;
  const long first_ = (base_ + from_ * array_->bytes_ + page_ - 1) / page_ * page_;
  const long end_ = (base_ + to_ * array_->bytes_) / page_ * page_;
  if (first_ < end_) @advise((void *)first_, end_ - first_, 4);
}
/* Drops the values that no later step needs, once an eighth as many as it keeps have arrived. */
static inline void @drop(void) {
  long r_ = 0;
  if (@job.rank_ == 0 || @job.credit_ > 0) return;
  for (const struct @stage *stage_ = @job.stage_; stage_ < @job.stage_ + @job.stages_; stage_++)
    @visit(stage_->keeps_, stage_, @job.rank_, 0);
  @merge();
  @job.credit_ = @piece / 4;
  for (const struct @array *array_ = @job.array_; array_ < @job.array_ + @job.arrays_; array_++) {
    long from_ = array_->key_;
    for (; r_ < @job.runs_ && @owner(@job.run_[r_].key_) == array_; r_++) {
      @release(array_, from_, @job.run_[r_].key_);
      from_ = @job.run_[r_].key_ + @job.run_[r_].length_;
      @job.credit_ += @job.run_[r_].length_ * array_->bytes_ / 8;
    }
    @release(array_, from_, array_->key_ + array_->size_);
  }
  @job.runs_ = 0;
}

/* All ranks come here with an order: this routine, the region's, and the lengths of two lists. */
static void @join(const long *order_) {
  MPI_Comm_rank(MPI_COMM_WORLD, &@job.rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &@job.ranks_);
  @broadcast(@job.values_ + 4, (int)order_[2], 0);
  @broadcast(@job.box_, (int)order_[3], 0);
  if (!@job.buffer_) @job.buffer_ = @resize(0, @piece);
  @job.sizes_ = order_[2];
  @job.arrays_ = @job.dimensions_ = @job.stages_ = 0;
  ((@routine *)((long)&@shared + order_[1]))(@job.values_);
}
/* Runs a region on all ranks. Each array comes as the address of the first element of its box,
   and of the next one in each dimension. */
static void @launch(@routine *region_, long sizes_, const long *size_, long limits_,
    const long *box_, const volatile void *const *addresses_) {
  long order_[4] = {(long)@join - (long)&@shared, (long)region_ - (long)&@shared,
      sizes_, limits_};
  @lock();
  __builtin_memcpy(@job.values_ + 4, size_, sizes_ * sizeof *size_);
  __builtin_memcpy(@job.box_, box_, limits_ * sizeof *box_);
  @job.addresses_ = addresses_;
  @meet(0);
  @broadcast(order_, 4, 0);
  @join(order_);
  __atomic_store_n(&@shared.state_, 1, __ATOMIC_RELEASE);
}
)";
}

} // namespace polyloom
