// The scalar side of a pass of an iterative method, with the codes and limits of
// step/pass.go. The block that ends last adds up the sums and runs the
// instructions, so the host never has to.

#define REGISTERS 256
#define INSTRUCTIONS 32
static_assert(REGISTERS == BLOCK, "each thread copies one register");

enum { ADD, MULTIPLY, DIVIDE, REAL_PART, ROOT, HYPOT, LESS, MINIMUM, IF, RECORD };

struct Machine {
  Complex128 registers[REGISTERS];
  Complex128 records[4096];
  u32 ended; // blocks of this launch
};

struct Instruction {
  Scalar a_factor, b_factor;
  unsigned char code, a, b, unused;
  u32 result;
};

struct Program {
  i64 count;
  Instruction at[INSTRUCTIONS];
};

// product keeps a real factor real, so that it does not turn an infinity into NaN.
DEVICE Complex128 product(Complex128 a, Complex128 b) {
  if (a.im == 0) return {a.re * b.re, b.im == 0 ? 0 : a.re * b.im};
  return b.im == 0 ? b.re * a : a * b;
}

DEVICE Complex128 operand(Scalar factor, int at, const Complex128* registers) {
  return product({factor.re, factor.im}, at == 0 ? Complex128{1, 0} : registers[at]);
}

DEVICE Complex128 quotient(Complex128 a, Complex128 b) {
  if (b.im == 0) return {a.re / b.re, a.im == 0 ? 0 : a.im / b.re};
  double size = magnitude(b);
  Complex128 turned = a * Complex128{b.re / size, -b.im / size};
  return {turned.re / size, turned.im / size};
}

DEVICE Complex128 compute(int code, Complex128 a, Complex128 b) {
  switch (code) {
  case ADD: return a + b;
  case MULTIPLY: return product(a, b);
  case DIVIDE: return is_zero(b) ? b : quotient(a, b);
  case REAL_PART: return {a.re, 0};
  case ROOT: return {a.re < 0 ? 0 : sqrt(a.re), 0};
  case HYPOT: return {magnitude(Complex128{magnitude(a), magnitude(b)}), 0};
  case LESS: return {a.re < b.re ? 1.0 : 0.0, 0};
  case MINIMUM: return b.re < a.re ? b : a;
  default: return is_zero(a) ? a : b;
  }
}

// end_pass is called by every block once it has written parts[s·gridDim.x + blockIdx.x]
// for each s < sums for which register_of(s), where the total goes, is not 0.
template <class F>
DEVICE void end_pass(Machine* machine, const Complex128* parts, int sums, F register_of, const Program& program) {
  __shared__ Complex128 registers[REGISTERS];
  __shared__ Instruction instructions[INSTRUCTIONS];
  __shared__ bool last;
  __syncthreads();
  // Every block gets ready to be the last while it waits to learn whether it is.
  Complex128 own = machine->registers[threadIdx.x];
  if (threadIdx.x == 0) {
    fence();
    last = atomicAdd(&machine->ended, 1u) == gridDim.x - 1;
    if (last) fence();
  } else if (wave_id() > 0 && lane_id() == 0) {
#pragma unroll 1
    for (int i = wave_id() - 1; i < program.count; i += WAVES - 1) instructions[i] = program.at[i];
  }
  registers[threadIdx.x] = own;
  __syncthreads();
  if (!last) return;
  for (int s = 0; s < sums; s++) {
    if (register_of(s) == 0) continue;
    // The fence and the barrier make the parts visible. Volatile loads would go one at a time.
    const Complex128* part = parts + (i64)s * gridDim.x;
    Complex128 sum = {};
#pragma unroll 1
    for (u32 b = threadIdx.x; b < gridDim.x; b += 4 * BLOCK) {
      Complex128 some[4];
      UNROLLED(k, 4) some[k] = b + k * BLOCK < gridDim.x ? part[b + k * BLOCK] : Complex128();
      UNROLLED(k, 4) sum = sum + some[k];
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) registers[register_of(s)] = sum;
  }
  if (threadIdx.x == 0) {
    machine->ended = 0;
#pragma unroll 1
    for (int i = 0; i < program.count; i++) {
      Instruction in = instructions[i];
      Complex128 a = operand(in.a_factor, in.a, registers);
      if (in.code == RECORD) machine->records[in.result] = a;
      else registers[in.result] = compute(in.code, a, operand(in.b_factor, in.b, registers));
    }
  }
  __syncthreads();
  machine->registers[threadIdx.x] = registers[threadIdx.x];
}

// end_product is end_pass for a product's kernel, whose threads each have a part of one sum.
template <class V> DEVICE void end_product(Machine* machine, Complex128* parts, V part, int result, const Program& program) {
  part = block_sum(part);
  if (threadIdx.x == 0) parts[blockIdx.x] = cast<Complex128>(part);
  end_pass(machine, parts, 1, [&](int) { return result; }, program);
}

// add_inner returns sum + conj(x)·z in double precision.
template <class R> DEVICE double add_inner(double sum, R x, R z) { return fma((double)x, (double)z, sum); }
template <class R> DEVICE Complex128 add_inner(Complex128 sum, Complex<R> x, Complex<R> z) {
  return add_product(sum, Complex128{x.re, -x.im}, cast<Complex128>(z));
}

// Inner<V>::Sum is the type that add_inner sums values of type V in.
template <class V> struct Inner { typedef double Sum; };
template <class R> struct Inner<Complex<R>> { typedef Complex128 Sum; };
