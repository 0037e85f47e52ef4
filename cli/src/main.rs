//! The `widehit` command.

mod command;
mod files;
mod output;

use std::process::ExitCode;

use clap::Parser;

use command::{bake, cast, fit, info, render};

/// Bakes, inspects and pictures collision levels, and fits bounding volumes.
#[derive(Parser)]
#[command(name = "widehit", version)]
enum Command {
    /// Bake an OBJ, STL, glTF or GLB mesh into a level
    Bake(bake::Arguments),
    /// Validate a level and describe it
    Info(info::Arguments),
    /// Cast rays from standard input, "ox oy oz dx dy dz" a line, and print "t index" or "miss"
    Cast(cast::Arguments),
    /// Compare the bounding volumes of a mesh
    Fit(fit::Arguments),
    /// Draw a level as a PNG picture
    Render(render::Arguments),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Bake(arguments) => bake::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Cast(arguments) => cast::run(&arguments),
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
    };
    match result {
        Err(error) if !error.is::<output::ReaderLeft>() => {
            output::note(&format!("error: {error:#}\n"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
