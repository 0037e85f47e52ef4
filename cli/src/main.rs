//! The `widehit` command.

mod command;
mod destination;
mod files;
mod output;

use std::process::ExitCode;

use clap::Parser;
use widehit_cli::text::printable;

use command::{bake, cast, fit, info, render};

/// Bakes, inspects and pictures collision levels, and fits bounding volumes.
#[derive(Parser)]
#[command(name = "widehit", version)]
enum Command {
    /// Bake an OBJ, STL, glTF or GLB mesh, or a height map, into a level
    Bake(bake::Arguments),
    /// Validate a level and describe it
    Info(info::Arguments),
    /// Cast rays from standard input, "ox oy oz dx dy dz" a line, and print "t index" or "miss"
    Cast(cast::Arguments),
    /// Compare the bounding volumes of a mesh or a height map, or make a compound of its parts
    Fit(fit::Arguments),
    /// Draw a level or a height map as a PNG picture
    Render(render::Arguments),
}

fn parse() -> Command {
    Command::try_parse().unwrap_or_else(|error| {
        // The message quotes arguments, and a pattern may have put any file's name among them.
        let escaped = std::env::args_os().map(|argument| printable(&argument.to_string_lossy()));
        Command::try_parse_from(escaped).err().unwrap_or(error).exit()
    })
}

fn main() -> ExitCode {
    let result = match parse() {
        Command::Bake(arguments) => bake::run(&arguments),
        Command::Info(arguments) => info::run(&arguments),
        Command::Cast(arguments) => cast::run(&arguments),
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
    };
    match result {
        Err(error) if !error.is::<output::ReaderLeft>() => {
            output::error(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
