//! Times widehit beside its peers. `docs/performance.md` describes the method.
//!
//! Usage: `[--csv] [--all] [NAME-PREFIX]`. `--all` lists every contestant, and adds the workloads
//! that have no target.

mod concave;
mod contacts;
mod cull;
mod hulls;
mod kernels;
mod levels;
mod many;
mod mixed;
mod movers;
#[cfg(feature = "native-peers")]
mod native;
mod pairs;
#[cfg(feature = "native-peers")]
mod pile;
mod queries;
mod race;
mod rapier;
mod rays;
#[path = "../../../tests/support/mod.rs"]
mod support;
mod terrain;
mod worlds;

use std::process::ExitCode;

use race::Report;

fn main() -> ExitCode {
    let mut report = Report::default();
    for argument in std::env::args().skip(1) {
        match argument.as_str() {
            "--csv" => report.csv = true,
            "--all" => report.all = true,
            flag if flag.starts_with('-') => {
                eprintln!("unknown flag {flag}; usage: [--csv] [--all] [NAME-PREFIX]");
                return ExitCode::FAILURE;
            }
            _ => report.prefix = argument,
        }
    }
    report.header();
    many::run(&report);
    kernels::run(&report);
    pairs::run(&report);
    cull::run(&report);
    queries::run(&report);
    rays::run(&report);
    movers::run(&report);
    terrain::run(&report);
    contacts::run(&report);
    hulls::run(&report);
    concave::run(&report);
    mixed::run(&report);
    worlds::run(&report);
    rapier::run(&report);
    ExitCode::SUCCESS
}
