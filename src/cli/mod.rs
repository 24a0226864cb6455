//! The command line: the only part that prints, writes files or chooses an exit code.

mod arguments;
mod commands;
mod edit;
mod files;
mod live;
mod options;
mod progress;
mod session;
mod sides;
mod suggestion;

use std::process::ExitCode;

use clap::Parser;

use self::arguments::{Arguments, Command};
use self::commands::{
    accept, check, collect, diff, explain, fleet, learn, manual, notes, parse, trend, waive,
};
use self::session::Session;
use crate::series::CommandOutcome;

/// More threads than this would only wait for the thread that reads the file.
const MAX_THREADS: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Passed = 0,
    Deviated = 1,
    /// The job could not be done, or not all of it.
    Error = 2,
}

impl From<CommandOutcome> for Exit {
    fn from(outcome: CommandOutcome) -> Self {
        match outcome {
            CommandOutcome::Pass | CommandOutcome::Warn => Self::Passed,
            CommandOutcome::Fail => Self::Deviated,
            CommandOutcome::Error => Self::Error,
        }
    }
}

/// Runs the `bootdiff` command with the process's arguments.
pub fn main() -> ExitCode {
    let Arguments { command, jobs, verbose } = Arguments::parse();
    let threads = jobs
        .or_else(|| std::thread::available_parallelism().ok())
        .map_or(1, |jobs| jobs.get().min(MAX_THREADS));
    let pool =
        |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread().build_global();
    let session = Session::new(verbose);
    if let Err(error) = pool(threads) {
        session.complain(&format!("cannot start {threads} threads ({error}); pass --jobs 1"));
        return ExitCode::from(Exit::Error as u8);
    }
    let outcome = match command {
        Command::Collect(arguments) => collect::run(&session, &arguments),
        Command::Parse(arguments) => parse::run(&session, &arguments),
        Command::Learn(arguments) => learn::run(&session, &arguments),
        Command::Check(arguments) => check::run(&session, &arguments),
        Command::Explain(arguments) => explain::run(&session, &arguments),
        Command::Accept(arguments) => accept::run(&session, &arguments),
        Command::Waive(arguments) => waive::run(&session, &arguments),
        Command::Diff(arguments) => diff::run(&session, &arguments),
        Command::Notes(arguments) => notes::run(&session, &arguments),
        Command::Trend(arguments) => trend::run(&session, &arguments),
        Command::Fleet(arguments) => fleet::run(&session, &arguments),
        Command::Completions { shell } => manual::completions(&session, shell),
        Command::Man { folder } => manual::man(&session, folder.as_deref()),
        Command::Schema { name } => manual::schema(&session, name),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| session.fail(&[error])) as u8)
}
