#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    dbmf_fuzz::calls::run(bytes);
});
