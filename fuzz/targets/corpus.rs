//! Writes each target's samples into a folder of its name, under the folder given as the argument.

fn main() -> std::io::Result<()> {
    let root = std::path::PathBuf::from(std::env::args_os().nth(1).expect("a folder"));
    for (target, samples) in [
        ("snapshot", dbmf_fuzz::snapshot::samples()),
        ("bloom", dbmf_fuzz::bloom::samples()),
        ("calls", dbmf_fuzz::calls::samples()),
        ("readers", dbmf_fuzz::readers::samples()),
    ] {
        std::fs::create_dir_all(root.join(target))?;
        for (number, sample) in samples.iter().enumerate() {
            std::fs::write(root.join(target).join(format!("sample-{number}")), sample)?;
        }
    }
    Ok(())
}
