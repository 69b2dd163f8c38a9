// The assertions that package abitest generates. Each kind below stands for a
// Go type, and says which C types are passed in the same way.
#include <cstddef>
#include <type_traits>

namespace go {

template <size_t Bytes> struct Integer {
  template <class C> static constexpr bool fits() {
    if constexpr (std::is_integral_v<C> || std::is_enum_v<C>) return sizeof(C) == Bytes;
    return false;
  }
};

template <size_t Bytes> struct Float {
  template <class C> static constexpr bool fits() {
    if constexpr (std::is_floating_point_v<C>) return sizeof(C) == Bytes;
    return false;
  }
};

template <size_t Bytes> struct Struct {
  template <class C> static constexpr bool fits() {
    if constexpr (std::is_class_v<C>) return sizeof(C) == Bytes;
    return false;
  }
};

struct AnyPointer {
  template <class C> static constexpr bool fits() { return std::is_pointer_v<C>; }
};

// The CUDA driver alone spells a device address as an integer.
struct DevicePointer {
  template <class C> static constexpr bool fits() {
    return std::is_pointer_v<C> || std::is_same_v<C, unsigned long long>;
  }
};

template <class Kind> struct Pointer {
  template <class C> static constexpr bool fits() {
    using Target = std::remove_cv_t<std::remove_pointer_t<C>>;
    return std::is_pointer_v<C> && (std::is_void_v<Target> || Kind::template fits<Target>());
  }
};

template <class... Kinds> struct Signature {
  template <class Result, class... Params> static constexpr bool of(Result (*)(Params...)) {
    return all<Result, Params...>();
  }
  template <class... C> static constexpr bool all() {
    if constexpr (sizeof...(C) == sizeof...(Kinds)) return (Kinds::template fits<C>() && ...);
    return false;
  }
};

}  // namespace go

#define FUNCTION(name, ...) \
  static_assert(go::Signature<__VA_ARGS__>::of(&name), "wrong signature: " #name)

// Some constants are pointers, which static_assert cannot read. A call that
// survives constant folding stops the compiler just as well.
#define CONSTANT(name, value)                                          \
  void wrong_##name() __attribute__((error("wrong value: " #name)));   \
  void check_##name() { if ((long long)(name) != value) wrong_##name(); }

#define STRUCT(name, size, alignment) \
  static_assert(sizeof(name) == size && alignof(name) <= alignment, "wrong size: " #name)

#define FIELD(name, field, offset, size) \
  static_assert(offsetof(name, field) == offset && sizeof(name{}.field) == size, "wrong field: " #name "." #field)
