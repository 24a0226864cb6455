//! Shell completions, man pages and JSON Schemas, generated from the arguments and types.

use std::path::Path;

use clap::CommandFactory;
use schemars::generate::SchemaSettings;

use crate::baseline::Baseline;
use crate::cli::arguments::{Arguments, SchemaName};
use crate::cli::{Exit, Session, files};
use crate::error::Error;
use crate::explain::Explanations;
use crate::input::describe;
use crate::notes::ReleaseNotes;
use crate::render;
use crate::render::{Presentation, Timelines};
use crate::series::Trend;

pub(in crate::cli) fn completions(session: &Session, shell: clap_complete::Shell) -> Result<Exit, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "bootdiff", &mut script);
    session.print(&String::from_utf8_lossy(&script)).map(|()| Exit::Passed)
}

pub(in crate::cli) fn man(session: &Session, folder: Option<&Path>) -> Result<Exit, Error> {
    let mut page = Vec::new();
    let outcome = match folder {
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), folder)),
        None => clap_mangen::Man::new(Arguments::command()).render(&mut page),
    };
    outcome.map_err(|error| files::error(folder.unwrap_or(Path::new("stdout")), describe(&error)))?;
    session.print(&String::from_utf8_lossy(&page)).map(|()| Exit::Passed)
}

pub(in crate::cli) fn schema(session: &Session, name: SchemaName) -> Result<Exit, Error> {
    let output = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let schema = match name {
        SchemaName::Baseline => schemars::schema_for!(Baseline),
        SchemaName::Report => output.into_root_schema_for::<Presentation<'_>>(),
        SchemaName::Parse => output.into_root_schema_for::<Timelines<'_>>(),
        SchemaName::Notes => output.into_root_schema_for::<ReleaseNotes>(),
        SchemaName::Explain => output.into_root_schema_for::<Explanations>(),
        SchemaName::Trend => output.into_root_schema_for::<Trend>(),
    };
    session.print(&render::json(&schema)).map(|()| Exit::Passed)
}
