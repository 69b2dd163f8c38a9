// Promotion and rounding, from S to T. Either may be Half.

enum { WHOLE, CONJUGATE, IMAGINARY, MAGNITUDE };

KERNEL convert(T* y, const S* x, i64 n, i64 part) {
  map_each(y, n, [&](i64 i) {
    S v = x[i];
    if (part == IMAGINARY) return Number<T>::of(imag_part(v), 0);
    if (part == MAGNITUDE) return Number<T>::of(magnitude(v), 0);
    return Number<T>::of(real_part(v), part == CONJUGATE ? -imag_part(v) : imag_part(v));
  });
}
