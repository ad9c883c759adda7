#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    credence::fuzz::signatures(input);
});
