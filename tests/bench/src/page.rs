//! Writes the figures into the manual, each table between `<!-- NAME -->` and the next `<!-- end -->`.

use std::process::Command;
use std::{env, fs, io};

use audiograph_runtime::Simd;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/performance.md");
pub const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/performance.svg");

/// Runs this program with `arguments`, and puts what it prints in the place called `name`. A process of its own starts
/// with a clean heap, and has its output in one piece.
pub fn write(name: &str, arguments: &[&str]) -> io::Result<()> {
    let output = Command::new(env::current_exe()?).args(arguments).stderr(io::stderr()).output()?;
    if !output.status.success() {
        return Err(io::Error::other(format!("`{name}` failed")));
    }
    let (figures, page) = (String::from_utf8_lossy(&output.stdout), fs::read_to_string(PAGE)?);
    print!("{figures}");
    let opening = format!("<!-- {name} -->");
    let (before, after) = (page.split_once(&opening))
        .and_then(|(before, rest)| Some((before, &rest[rest.find("<!-- end -->")?..])))
        .ok_or_else(|| io::Error::other(format!("the page has no place for `{name}`")))?;
    fs::write(PAGE, format!("{before}{opening}\n{}\n{after}", figures.trim_end()))
}

pub fn machine() {
    let processors = fs::read_to_string("/proc/cpuinfo").expect("Linux");
    let models =
        Vec::from_iter(processors.lines().filter_map(|line| line.strip_prefix("model name")?.split_once(": ")));
    let rust = Command::new("rustc").arg("--version").output().expect("Rust").stdout;
    let rust = String::from_utf8_lossy(&rust);
    println!(
        "The machine: {} cores of an {}, with {}. The build: release, by Rust {}.\n",
        models.len(),
        models.first().map_or("unknown processor", |(_, model)| model),
        Simd::detect().name().to_uppercase(),
        rust.split(' ').nth(1).unwrap_or_default(),
    );
}
