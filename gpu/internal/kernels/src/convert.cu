// Promotion and rounding, from S to T. Either may be Half.

enum { WHOLE, CONJUGATE, IMAGINARY, MAGNITUDE };

KERNEL convert(T* y, const S* x, i64 n, i64 part) {
  auto each = [&](auto take) { map_each(y, n, [&](i64 i) { return x[i]; }, take); };
  if (part == IMAGINARY) each([](S v) { return Number<T>::of(imag_part(v), 0); });
  else if (part == MAGNITUDE) each([](S v) { return Number<T>::of(magnitude(v), 0); });
  else each([&](S v) { return Number<T>::of(real_part(v), part == CONJUGATE ? -imag_part(v) : imag_part(v)); });
}
