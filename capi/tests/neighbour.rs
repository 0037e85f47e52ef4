//! Another Rust static library, with `std`, a heap and unwinding. `beside.cpp` links it together with widehit.

#[unsafe(no_mangle)]
extern "C" fn neighbour_catches_its_panic() -> bool {
    std::panic::set_hook(Box::new(|_| ()));
    std::panic::catch_unwind(|| Vec::<u8>::new().remove(0)).is_err()
}
