/* Runs a distributed region. Each rank calls the region's generated routine, which describes it
   with add_array, add_stage and add_link, and runs it with scatter, step and gather.
   Generated routines take one list of values: the first and last place of two blocks, the sizes,
   and the counters of the steps. */
#include "mpi_messages.c"

/* A stage has the places first_ to last_, which are dealt round in blocks of cycle_, or cut into
   one block for each rank if that is 0. For a block, work_ runs one step; inward_, outward_ and
   keeps_ add the runs that it starts from, leaves, and still needs; and uses_ widens a box to its
   subscripts. to_ adds what a step sends to a block of each stage, and then to the first rank. */
struct polyloom_mpi_stage {
  long cycle_, first_, last_;
  polyloom_mpi_routine *work_, *inward_, *outward_, *uses_, *keeps_, *to_[65];
};
static struct {
  long values_[128], sizes_, dimensions_, stages_;
  /* On the first rank, those of the arrays that are not yet added: see launch. */
  const long* addresses_;
  struct polyloom_mpi_stage stage_[64];
  /* The floating-point modes of the region's caller, and the flags and errors of this rank. */
  struct polyloom_visit caller_;
} polyloom_mpi_job;
static int polyloom_mpi_ranks;
/* For each dimension of each array: the first, the last and the second subscript. */
static long polyloom_mpi_box[3 * 8 * 128];
/* For the loops: each array's memory, then its offset and strides in elements. */
static void* polyloom_mpi_data[128];
static long polyloom_mpi_layout[128][9];

polyloom_routine void polyloom_mpi_nothing(const long* values_) { (void)values_; }

#define polyloom_mpi_address(element_) ((long)&(element_))

polyloom_routine void polyloom_mpi_clear(long* box_, const long* dimensions_) {
  for (long d_ = 0; d_ < 3 * *dimensions_; d_++) box_[d_] = d_ % 3 ? -(1L << 61) : 1L << 61;
}

/* Widens a box, given a dimension and a range of its subscripts. */
polyloom_routine void polyloom_mpi_widen(long* box_, const long* range_) {
  box_ += 3 * range_[0];
  if (range_[1] > range_[2]) return;
  if (box_[0] > range_[1]) box_[0] = range_[1];
  if (box_[1] < range_[2]) box_[1] = range_[2];
  box_[2] = box_[0] + (box_[0] < box_[1]);
}

/* Finds block k of those that a rank owns among the places of range_. False if there is none. */
polyloom_routine int polyloom_mpi_block(const struct polyloom_mpi_stage* stage_, long rank_,
    long k_, const long* range_, long* block_) {
  const long cycle_ = stage_->cycle_, ranks_ = polyloom_mpi_ranks;
  if (cycle_ == 0) {
    const long places_ = stage_->last_ - stage_->first_ + 1;
    if (k_ > 0 || places_ <= 0) return 0;
    block_[0] = stage_->first_ + (places_ * rank_ + ranks_ - 1) / ranks_;
    block_[1] = stage_->first_ + (places_ * rank_ + places_ - 1) / ranks_;
  } else {
    const long first_ = polyloom_floor(range_[0], cycle_);
    block_[0] = (first_ + ((rank_ - first_) % ranks_ + ranks_) % ranks_ + k_ * ranks_) * cycle_;
    block_[1] = block_[0] + cycle_ - 1;
  }
  if (block_[0] < range_[0]) block_[0] = range_[0];
  if (block_[1] > range_[1]) block_[1] = range_[1];
  return block_[0] <= block_[1];
}

/* Calls a routine for each block that a rank has in stage s_, as the first or the second block. */
polyloom_routine void polyloom_mpi_for_blocks(
    polyloom_mpi_routine* routine_, long s_, int rank_, long is_second_) {
  const struct polyloom_mpi_stage* stage_ = &polyloom_mpi_job.stage_[s_];
  const long all_[2] = {stage_->first_, stage_->last_};
  long* block_ = polyloom_mpi_job.values_ + 2 * is_second_;
  for (long k_ = 0; routine_ && polyloom_mpi_block(stage_, rank_, k_, all_, block_); k_++)
    routine_(polyloom_mpi_job.values_);
}

/* Adds the next array, given its rank and the size of an element. A key is left out between two
   arrays, so that their runs never meet. */
polyloom_routine void polyloom_mpi_add_array(const long* shape_) {
  struct polyloom_mpi_array* array_ = &polyloom_mpi_store.array_[polyloom_mpi_store.arrays_];
  __builtin_memset(array_, 0, sizeof *array_);
  array_->rank_ = shape_[0];
  array_->bytes_ = shape_[1];
  array_->size_ = 1;
  if (polyloom_mpi_store.arrays_++ > 0) array_->key_ = array_[-1].key_ + array_[-1].size_ + 1;
  if (polyloom_mpi_rank == 0) array_->user_.base_ = (char*)*polyloom_mpi_job.addresses_++;
  for (int d_ = 0; d_ < array_->rank_; d_++) {
    const long* box_ = polyloom_mpi_box + 3 * polyloom_mpi_job.dimensions_++;
    array_->first_[d_] = array_->user_.first_[d_] = box_[0];
    array_->size_ *= array_->extent_[d_] = box_[1] - box_[0] + 1;
    if (polyloom_mpi_rank > 0) continue;
    array_->user_.stride_[d_] = *polyloom_mpi_job.addresses_++ - (long)array_->user_.base_;
    if (box_[0] == box_[1]) array_->user_.stride_[d_] = array_->bytes_;
  }
}

polyloom_routine void polyloom_mpi_add_stage(polyloom_mpi_routine* work_,
    polyloom_mpi_routine* inward_, polyloom_mpi_routine* outward_, polyloom_mpi_routine* uses_,
    polyloom_mpi_routine* keeps_, const long* places_) {
  const struct polyloom_mpi_stage stage_ = {
      places_[0], places_[1], places_[2], work_, inward_, outward_, uses_, keeps_, {0}};
  polyloom_mpi_job.stage_[polyloom_mpi_job.stages_++] = stage_;
}

/* Says what a step of one stage sends to another. */
polyloom_routine void polyloom_mpi_add_link(polyloom_mpi_routine* sends_, const long* stages_) {
  polyloom_mpi_job.stage_[stages_[0]].to_[stages_[1]] = sends_;
}

/* Passes the first or the last values of each rank between it and the user's arrays. */
polyloom_routine void polyloom_mpi_deal(int is_inward_) {
  const int is_first_ = polyloom_mpi_rank == 0;
  for (int rank_ = 0; rank_ < polyloom_mpi_ranks; rank_++) {
    if (!is_first_ && rank_ != polyloom_mpi_rank) continue;
    for (long s_ = 0; s_ < polyloom_mpi_job.stages_; s_++) {
      const struct polyloom_mpi_stage* stage_ = &polyloom_mpi_job.stage_[s_];
      polyloom_mpi_for_blocks(is_inward_ ? stage_->inward_ : stage_->outward_, s_, rank_, 0);
    }
    polyloom_mpi_transfer(is_first_ ? rank_ : 0, is_inward_ == is_first_, is_first_);
  }
}

polyloom_routine void polyloom_mpi_scatter(void) {
  const long* box_ = polyloom_mpi_box;
  int has_gaps_ = 0;
  polyloom_mpi_clear(polyloom_mpi_box, &polyloom_mpi_job.dimensions_);
  for (long s_ = 0; s_ < polyloom_mpi_job.stages_; s_++) {
    polyloom_mpi_for_blocks(polyloom_mpi_job.stage_[s_].uses_, s_, polyloom_mpi_rank, 0);
    has_gaps_ = has_gaps_ || polyloom_mpi_job.stage_[s_].cycle_ > 0;
  }
  for (long a_ = 0; a_ < polyloom_mpi_store.arrays_; a_++) {
    struct polyloom_mpi_array* array_ = &polyloom_mpi_store.array_[a_];
    long* layout_ = polyloom_mpi_layout[a_];
    polyloom_mpi_provide(array_, box_, has_gaps_);
    box_ += 3 * array_->rank_;
    polyloom_mpi_data[a_] = array_->own_.base_;
    layout_[0] = 0;
    for (int d_ = 0; d_ < array_->rank_; d_++) {
      layout_[1 + d_] = array_->own_.stride_[d_] / array_->bytes_;
      layout_[0] -= layout_[1 + d_] * array_->own_.first_[d_];
    }
  }
  polyloom_mpi_deal(1);
  polyloom_mpi_store.credit_ = polyloom_mpi_piece / 4;
}

polyloom_routine void polyloom_mpi_gather(void) {
  polyloom_mpi_deal(0);
  for (long a_ = 0; a_ < polyloom_mpi_store.arrays_; a_++)
    __builtin_free(polyloom_mpi_store.array_[a_].memory_);
}

/* Ends the loops of a block. Their error keeps its place in the original order, for comparison with
   those of other blocks and ranks. */
polyloom_routine void polyloom_mpi_exit(struct polyloom_visit* block_) {
  polyloom_exit(block_);
  *polyloom_errno() = 0;
  polyloom_leave(&polyloom_mpi_job.caller_, block_);
}

/* Runs one step of this rank's block k, on any thread. */
polyloom_routine void polyloom_mpi_work(
    const struct polyloom_mpi_stage* stage_, long k_, const long* range_) {
  struct polyloom_visit own_;
  long values_[128];
  __builtin_memcpy(values_, polyloom_mpi_job.values_, sizeof values_);
  polyloom_mpi_block(stage_, polyloom_mpi_rank, k_, range_, values_);
  polyloom_join(&polyloom_mpi_job.caller_, &own_);
  stage_->work_(values_);
  polyloom_leave(&polyloom_mpi_job.caller_, &own_);
}

/* Runs one step, given its stage, its first and last place, the number of loops around it and their
   counters. Then, in round d, each rank sends to the one d further on. Every other group of d ranks
   receives first, so no ring of ranks waits to send. */
polyloom_routine void polyloom_mpi_step(const long* step_) {
  const struct polyloom_mpi_stage* stage_ = &polyloom_mpi_job.stage_[step_[0]];
  const int rank_ = polyloom_mpi_rank, ranks_ = polyloom_mpi_ranks;
  polyloom_mpi_routine* finishes_ = stage_->to_[polyloom_mpi_job.stages_];
  long *values_ = polyloom_mpi_job.values_, blocks_ = 0;
  for (long k_ = 0; k_ < step_[3]; k_++) values_[4 + polyloom_mpi_job.sizes_ + k_] = step_[4 + k_];
  while (polyloom_mpi_block(stage_, rank_, blocks_, step_ + 1, values_)) blocks_++;
  /* The flags that MPI has raised do not count. */
  polyloom_set_fp(polyloom_mpi_job.caller_.fp_);
  if (blocks_ == 1) {
    polyloom_mpi_work(stage_, 0, step_ + 1);
  } else if (blocks_ > 1) {
#if defined _OPENMP || defined POLYLOOM_OPENMP
#pragma omp parallel for schedule(dynamic) num_threads(polyloom_threads(1))
#endif
    for (long k_ = 0; k_ < blocks_; k_++) polyloom_mpi_work(stage_, k_, step_ + 1);
  }
  for (int turn_ = 2; turn_ < 2 * ranks_; turn_++) {
    const int d_ = turn_ / 2, sends_ = rank_ / d_ % 2 == turn_ % 2;
    const int peer_ = (rank_ + (sends_ ? d_ : ranks_ - d_)) % ranks_;
    const int from_ = sends_ ? rank_ : peer_, to_ = sends_ ? peer_ : rank_;
    for (long k_ = 0; polyloom_mpi_block(stage_, from_, k_, step_ + 1, values_); k_++) {
      for (long s_ = 0; s_ < polyloom_mpi_job.stages_; s_++)
        polyloom_mpi_for_blocks(stage_->to_[s_], s_, to_, 1);
      if (finishes_ && to_ == 0) finishes_(values_);
    }
    polyloom_mpi_transfer(peer_, sends_, 0);
  }
  /* The first rank copies the finished results of all ranks into the user's arrays. */
  if (!finishes_ || rank_ > 0 || step_[1] > step_[2]) return;
  __builtin_memcpy(values_, step_ + 1, 2 * sizeof *step_);
  finishes_(values_);
  polyloom_mpi_transfer(0, 0, 1);
}

/* Drops the values that no later step needs, once enough new ones have arrived. */
polyloom_routine void polyloom_mpi_drop(void) {
  if (polyloom_mpi_rank == 0 || polyloom_mpi_store.credit_ > 0) return;
  for (long s_ = 0; s_ < polyloom_mpi_job.stages_; s_++)
    polyloom_mpi_for_blocks(polyloom_mpi_job.stage_[s_].keeps_, s_, polyloom_mpi_rank, 0);
  polyloom_mpi_keep_only_runs();
}

/* The first rank takes in the exception flags and the errors of all. */
polyloom_routine void polyloom_mpi_collect_errors(void) {
  struct polyloom_visit* own_ = &polyloom_mpi_job.caller_;
  const int ranks_ = polyloom_mpi_rank == 0 ? polyloom_mpi_ranks : 0;
  struct polyloom_visit* all_ =
      (struct polyloom_visit*)polyloom_mpi_resize(0, (double)ranks_ * sizeof *own_);
  MPI_Gather(own_, sizeof *own_, MPI_BYTE, all_, sizeof *own_, MPI_BYTE, 0, MPI_COMM_WORLD);
  for (int r_ = 1; r_ < ranks_; r_++) {
    own_->fp_ |= all_[r_].fp_;
    polyloom_keep_error(own_, all_[r_].error_, all_[r_].depth_, all_[r_].place_);
  }
  __builtin_free(all_);
}

/* Carries out an order on any rank. It has the offsets of this routine and of the region's, and the
   numbers of sizes and of dimensions. */
polyloom_routine void polyloom_mpi_run_region(const long* order_) {
  long fp_ = (long)polyloom_mpi_job.caller_.fp_;
  MPI_Comm_rank(MPI_COMM_WORLD, &polyloom_mpi_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &polyloom_mpi_ranks);
  polyloom_mpi_broadcast(&fp_, 1, 0);
  polyloom_mpi_broadcast(polyloom_mpi_job.values_ + 4, (int)order_[2], 0);
  polyloom_mpi_broadcast(polyloom_mpi_box, 3 * (int)order_[3], 0);
  __builtin_memset(&polyloom_mpi_job.caller_, 0, sizeof polyloom_mpi_job.caller_);
  polyloom_mpi_job.caller_.fp_ = fp_;
  polyloom_mpi_job.sizes_ = order_[2];
  polyloom_mpi_store.arrays_ = polyloom_mpi_job.dimensions_ = polyloom_mpi_job.stages_ = 0;
  polyloom_mpi_routine_at(order_[1])(polyloom_mpi_job.values_);
  polyloom_mpi_collect_errors();
}

/* Runs a region on all ranks, between polyloom_enter and polyloom_exit. values_ has the numbers of
   addresses, sizes and dimensions at 1 to 3, and then the sizes. For each array, addresses_ has
   that of the first element of its box, and that of the next one in each dimension. */
polyloom_routine void polyloom_mpi_launch(
    polyloom_mpi_routine* region_, const long* values_, const long* box_, const long* addresses_) {
  struct polyloom_visit* caller_ = &polyloom_mpi_job.caller_;
  long order_[4] = {polyloom_mpi_offset(polyloom_mpi_run_region), polyloom_mpi_offset(region_),
      values_[2], values_[3]};
  polyloom_mpi_lock(polyloom_mpi_shared.turn_);
  polyloom_mpi_set_others(polyloom_mpi_working);
  caller_->fp_ = polyloom_get_fp();
  __builtin_memcpy(polyloom_mpi_job.values_ + 4, values_ + 4, values_[2] * sizeof *values_);
  __builtin_memcpy(polyloom_mpi_box, box_, 3 * values_[3] * sizeof *box_);
  polyloom_mpi_job.addresses_ = addresses_;
  polyloom_mpi_pass_order(order_, 0);
  polyloom_mpi_run_region(order_);
  polyloom_set_fp(caller_->fp_);
  *polyloom_errno() = caller_->error_;
  polyloom_mpi_set_others(polyloom_mpi_waiting);
  polyloom_mpi_unlock(polyloom_mpi_shared.turn_);
}
