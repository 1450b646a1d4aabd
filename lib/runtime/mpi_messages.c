/* The arrays of a distributed region, and the messages that move their elements.
   A set of elements is a generated routine that adds its runs to a list. Sender and receiver both
   call it, then sort and merge the list, and so agree on a message that holds no subscripts. */
#include "memory.c"
#include "mpi_ranks.c"

/* Where the elements of an array lie: the first one, its subscripts, and the strides in bytes. */
struct polyloom_mpi_view {
  char* base_;
  long first_[8], stride_[8];
};
/* first_ and extent_ give the box that the region uses. The elements of all boxes are numbered, row
   by row, with keys; key_ is this array's first. Only the first rank has the user's view. */
struct polyloom_mpi_array {
  long rank_, bytes_, key_, size_, first_[8], extent_[8];
  struct polyloom_mpi_view user_, own_;
  void* memory_;
};
struct polyloom_mpi_run {
  long key_, length_;
};
static int polyloom_mpi_rank;
static struct {
  long arrays_, runs_, room_;
  /* The bytes that may still arrive before old values are dropped. */
  long credit_;
  struct polyloom_mpi_array array_[128];
  /* The runs of the next message, and room for one piece of it. */
  struct polyloom_mpi_run* run_;
  unsigned char* buffer_;
} polyloom_mpi_store;
/* A longer message goes in pieces of this many bytes. */
enum { polyloom_mpi_piece = 1 << 22 };

extern int polyloom_mpi_print(void*, const char*, ...) polyloom_symbol(fprintf);
extern void* polyloom_mpi_errors polyloom_symbol(stderr);
polyloom_routine void polyloom_mpi_fail(void) {
  polyloom_mpi_print(
      polyloom_mpi_errors, "polyloom: rank %d is out of memory\n", polyloom_mpi_rank);
  MPI_Abort(MPI_COMM_WORLD, 1);
}
polyloom_routine void* polyloom_mpi_resize(void* old_, double bytes_) {
  void* new_ = bytes_ < 1e18 ? __builtin_realloc(old_, (unsigned long)bytes_ + 1) : 0;
  if (!new_) polyloom_mpi_fail();
  return new_;
}

/* Adds a run to the next message: an array, its leading subscripts, and a range of the last. */
polyloom_routine void polyloom_mpi_add_run(const long* run_) {
  const struct polyloom_mpi_array* array_ = &polyloom_mpi_store.array_[*run_++];
  const long length_ = array_->rank_ ? run_[array_->rank_] - run_[array_->rank_ - 1] + 1 : 1;
  long key_ = 0;
  if (length_ <= 0) return;
  for (int d_ = 0; d_ < array_->rank_; d_++)
    key_ = key_ * array_->extent_[d_] + run_[d_] - array_->first_[d_];
  if (polyloom_mpi_store.runs_ == polyloom_mpi_store.room_) {
    polyloom_mpi_store.room_ = 2 * polyloom_mpi_store.room_ + 64;
    polyloom_mpi_store.run_ = (struct polyloom_mpi_run*)polyloom_mpi_resize(polyloom_mpi_store.run_,
        (double)polyloom_mpi_store.room_ * sizeof(struct polyloom_mpi_run));
  }
  const struct polyloom_mpi_run new_ = {array_->key_ + key_, length_};
  polyloom_mpi_store.run_[polyloom_mpi_store.runs_++] = new_;
}

/* Sorts the runs, joins those that meet, and returns how many are left. The next run that is added
   starts a new list. */
polyloom_routine long polyloom_mpi_take_runs(void) {
  struct polyloom_mpi_run* run_ = polyloom_mpi_store.run_;
  const long runs_ = polyloom_mpi_store.runs_;
  long last_ = 0;
  if (runs_ == 0) return 0;
  polyloom_mpi_store.runs_ = 0;
  polyloom_qsort(run_, runs_, sizeof *run_, polyloom_by_first);
  for (long r_ = 1; r_ < runs_; r_++) {
    const long start_ = run_[r_].key_ - run_[last_].key_;
    if (start_ > run_[last_].length_)
      run_[++last_] = run_[r_];
    else if (start_ + run_[r_].length_ > run_[last_].length_)
      run_[last_].length_ = start_ + run_[r_].length_;
  }
  return last_ + 1;
}

polyloom_routine struct polyloom_mpi_array* polyloom_mpi_array_of(long key_) {
  struct polyloom_mpi_array* array_ = polyloom_mpi_store.array_;
  while (key_ >= array_->key_ + array_->size_) array_++;
  return array_;
}

/* The address of a run's first element. Cuts the run to what lies next to that in memory. */
polyloom_routine char* polyloom_mpi_locate(const struct polyloom_mpi_array* array_,
    const struct polyloom_mpi_view* view_, struct polyloom_mpi_run* run_) {
  const long index_ = run_->key_ - array_->key_;
  long offset_ = 0, rest_ = index_, span_ = 1, is_dense_ = 1;
  for (long d_ = array_->rank_ - 1; d_ >= 0; rest_ /= array_->extent_[d_--]) {
    offset_ +=
        (rest_ % array_->extent_[d_] + array_->first_[d_] - view_->first_[d_]) * view_->stride_[d_];
    is_dense_ = is_dense_ && view_->stride_[d_] == span_ * array_->bytes_;
    if (is_dense_) span_ *= array_->extent_[d_];
  }
  if (run_->length_ > span_ - index_ % span_) run_->length_ = span_ - index_ % span_;
  return view_->base_ + offset_;
}

/* A message on its way: the bytes that are left, and those of its next piece that are in place. */
struct polyloom_mpi_message {
  int peer_, sends_;
  long left_, used_;
};
polyloom_routine void polyloom_mpi_pass_piece(
    const struct polyloom_mpi_message* message_, void* bytes_, long size_) {
  unsigned char none_ = 0;
  if (message_->sends_)
    polyloom_mpi_exchange((unsigned char*)bytes_, &none_, (int)size_, message_->peer_, -1);
  else
    polyloom_mpi_exchange(&none_, (unsigned char*)bytes_, (int)size_, -1, message_->peer_);
}
/* Moves the next bytes of a message. Only a piece that they do not fill goes through the buffer. */
polyloom_routine void polyloom_mpi_move(
    struct polyloom_mpi_message* message_, char* at_, long bytes_) {
  unsigned char* buffer_ = polyloom_mpi_store.buffer_;
  while (bytes_ > 0) {
    const long size_ = polyloom_min(message_->left_, polyloom_mpi_piece);
    const long part_ = polyloom_min(bytes_, size_ - message_->used_);
    if (part_ == size_) {
      polyloom_mpi_pass_piece(message_, at_, size_);
    } else if (message_->sends_) {
      __builtin_memcpy(buffer_ + message_->used_, at_, part_);
      if (message_->used_ + part_ == size_) polyloom_mpi_pass_piece(message_, buffer_, size_);
    } else {
      if (message_->used_ == 0) polyloom_mpi_pass_piece(message_, buffer_, size_);
      __builtin_memcpy(at_, buffer_ + message_->used_, part_);
    }
    at_ += part_;
    bytes_ -= part_;
    message_->used_ = (message_->used_ + part_) % size_;
    if (message_->used_ == 0) message_->left_ -= size_;
  }
}

/* Sends or receives the runs, in the user's arrays or in those that the loops use. The first rank
   as its own peer copies between the two. */
polyloom_routine void polyloom_mpi_transfer(int peer_, int sends_, int in_users_) {
  struct polyloom_mpi_message message_ = {peer_, sends_, 0, 0};
  const struct polyloom_mpi_run* all_ = polyloom_mpi_store.run_;
  const long runs_ = polyloom_mpi_take_runs();
  if (!polyloom_mpi_store.buffer_)
    polyloom_mpi_store.buffer_ = (unsigned char*)polyloom_mpi_resize(0, polyloom_mpi_piece);
  for (long r_ = 0; r_ < runs_; r_++)
    message_.left_ += all_[r_].length_ * polyloom_mpi_array_of(all_[r_].key_)->bytes_;
  if (!sends_) polyloom_mpi_store.credit_ -= message_.left_;
  for (long r_ = 0; r_ < runs_; r_++) {
    const struct polyloom_mpi_array* array_ = polyloom_mpi_array_of(all_[r_].key_);
    for (struct polyloom_mpi_run rest_ = all_[r_]; rest_.length_ > 0;) {
      struct polyloom_mpi_run run_ = rest_;
      char* at_ = polyloom_mpi_locate(array_, in_users_ ? &array_->user_ : &array_->own_, &run_);
      if (peer_ != polyloom_mpi_rank) {
        polyloom_mpi_move(&message_, at_, run_.length_ * array_->bytes_);
      } else if (array_->memory_) {
        char* own_ = polyloom_mpi_locate(array_, &array_->own_, &run_);
        __builtin_memcpy(sends_ ? own_ : at_, sends_ ? at_ : own_, run_.length_ * array_->bytes_);
      }
      rest_.key_ += run_.length_;
      rest_.length_ -= run_.length_;
    }
  }
}

/* Finds the memory that the loops use. The first rank works in the user's array if its rows are
   dense. Otherwise a rank gets the box that it uses, or with blocks that are dealt round, addresses
   for the region's whole box, of which only the part that it touches takes memory. */
extern int polyloom_mpi_advise(void*, unsigned long, int) polyloom_symbol(madvise);
enum { polyloom_mpi_discard = 4, polyloom_mpi_huge_pages = 14, polyloom_mpi_small_pages = 15 };
polyloom_routine void polyloom_mpi_provide(
    struct polyloom_mpi_array* array_, const long* box_, int has_gaps_) {
  int is_dense_ = polyloom_mpi_rank == 0;
  double bytes_ = (double)array_->bytes_;
  for (long d_ = 0; d_ < array_->rank_; d_++) {
    const long stride_ = array_->user_.stride_[d_];
    if (d_ + 1 < array_->rank_ ? stride_ % array_->bytes_ : stride_ != array_->bytes_)
      is_dense_ = 0;
  }
  array_->own_ = array_->user_;
  if (is_dense_) return;
  for (long d_ = array_->rank_ - 1; d_ >= 0; d_--) {
    long first_ = array_->first_[d_], last_ = first_ + array_->extent_[d_] - 1;
    if (!has_gaps_ && first_ < box_[3 * d_]) first_ = box_[3 * d_];
    if (!has_gaps_ && last_ > box_[3 * d_ + 1]) last_ = box_[3 * d_ + 1];
    array_->own_.first_[d_] = first_ <= last_ ? first_ : 0;
    array_->own_.stride_[d_] = (long)bytes_;
    bytes_ *= first_ <= last_ ? (double)(last_ - first_ + 1) : 0;
  }
  array_->memory_ = polyloom_mpi_resize(0, bytes_ + 4096);
  array_->own_.base_ = (char*)array_->memory_ + -(unsigned long)array_->memory_ % 4096;
  /* Huge pages take less time to touch, but would fill the gaps. */
  if (bytes_ > (double)polyloom_mpi_piece)
    polyloom_mpi_advise(array_->own_.base_, (unsigned long)bytes_,
        has_gaps_ ? polyloom_mpi_small_pages : polyloom_mpi_huge_pages);
}

/* Gives back the pages of an array that lie between two keys. */
extern unsigned long polyloom_mpi_ask_kernel(unsigned long) polyloom_symbol(getauxval);
polyloom_routine void polyloom_mpi_release(
    const struct polyloom_mpi_array* array_, long from_, long to_) {
  const long page_ = (long)polyloom_mpi_ask_kernel(6 /* AT_PAGESZ */);
  const long base_ = (long)array_->own_.base_ - array_->key_ * array_->bytes_;
  const long first_ = (base_ + from_ * array_->bytes_ + page_ - 1) / page_ * page_;
  const long end_ = (base_ + to_ * array_->bytes_) / page_ * page_;
  if (first_ < end_) polyloom_mpi_advise((void*)first_, end_ - first_, polyloom_mpi_discard);
}
/* Gives back the pages that hold none of the runs. The credit becomes an eighth of what is kept. */
polyloom_routine void polyloom_mpi_keep_only_runs(void) {
  const struct polyloom_mpi_run* run_ = polyloom_mpi_store.run_;
  long left_ = polyloom_mpi_take_runs();
  polyloom_mpi_store.credit_ = polyloom_mpi_piece / 4;
  for (long a_ = 0; a_ < polyloom_mpi_store.arrays_; a_++) {
    const struct polyloom_mpi_array* array_ = &polyloom_mpi_store.array_[a_];
    long from_ = array_->key_;
    for (; left_ > 0 && polyloom_mpi_array_of(run_->key_) == array_; left_--, run_++) {
      polyloom_mpi_release(array_, from_, run_->key_);
      from_ = run_->key_ + run_->length_;
      polyloom_mpi_store.credit_ += run_->length_ * array_->bytes_ / 8;
    }
    polyloom_mpi_release(array_, from_, array_->key_ + array_->size_);
  }
}
