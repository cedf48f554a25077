#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = dbmf_fuzz::snapshot::run(bytes));
