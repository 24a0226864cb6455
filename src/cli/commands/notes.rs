//! `bootdiff notes`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::cli::files::LockedFile;
use crate::cli::sides::SideArgs;
use crate::cli::{Exit, Session, files, sides};
use crate::error::Error;
use crate::input::describe;
use crate::notes::{NotesOptions, ReleaseNotes};
use crate::render;
use crate::render::NotesStyle;

const DEFAULT_TITLE: &str = "Platform changes";

#[derive(Debug, Args)]
pub(in crate::cli) struct NotesArgs {
    #[command(flatten)]
    pub sides: SideArgs,
    /// The heading [default: Platform changes]
    #[arg(long, value_name = "TEXT")]
    pub title: Option<String>,
    /// Add the notes to this changelog, above its newest release; repeating the command adds nothing
    #[arg(long, value_name = "FILE")]
    pub prepend: Option<PathBuf>,
    /// Compare a side even if it is broken, stopped early, has fewer sources or may be one HA member
    #[arg(long)]
    pub force: bool,
    /// Add a table of every component's old and new version
    #[arg(long)]
    pub versions: bool,
    /// How to print the notes
    #[arg(long, value_enum, default_value_t = NotesFormat::Markdown)]
    pub format: NotesFormat,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(in crate::cli) enum NotesFormat {
    Markdown,
    Json,
}

pub(in crate::cli) fn run(session: &Session, arguments: &NotesArgs) -> Result<Exit, Error> {
    let NotesArgs { sides, title, prepend, force, versions, format } = arguments;
    let [old, new] = sides::read(session, sides)?;
    let options =
        NotesOptions { compare: sides.judging.options(), is_recorded: prepend.is_some(), force: *force };
    let notes = ReleaseNotes::new(title.as_deref().unwrap_or(DEFAULT_TITLE), &old, &new, options)?;
    let style = NotesStyle {
        is_headed: title.is_some() || prepend.is_some(),
        is_unfolded: session.style.verbose,
        has_versions: *versions,
    };
    let markdown = render::notes(&notes, style);
    notes.warnings.iter().for_each(|warning| session.tell(&format!("Warning: {warning}.")));
    // If nothing changed, the Markdown itself says what was not compared.
    for note in notes.notes.iter().filter(|_| notes.has_changes()) {
        session.tell(&format!("Note: {note}."));
    }
    if let Some(path) = prepend {
        let locked = LockedFile::lock(path)?;
        let before = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
            read => read.map_err(|error| files::error(path, describe(&error)))?,
        };
        let after = render::prepend(&before, &markdown, &notes.compared, title.is_some(), *force)
            .map_err(|cause| files::error(path, cause))?;
        if after != before {
            locked.replace(&after, &session.inputs())?;
        }
        session.tell(&format!(
            "{} {} these notes.",
            path.display(),
            if after == before { "already has" } else { "now has" }
        ));
    }
    session.print(&match format {
        NotesFormat::Markdown => markdown,
        NotesFormat::Json => render::json(&notes),
    })?;
    Ok(Exit::Passed)
}
