//! Completions, man pages and schemas, all made from the definitions that they describe.

use std::path::Path;

use clap::CommandFactory;
use schemars::generate::SchemaSettings;

use super::arguments::{Arguments, Schema};
use super::{Exit, Session, files};
use crate::baseline::Baseline;
use crate::explain::Explanations;
use crate::input::describe;
use crate::notes::ReleaseNotes;
use crate::render::{Presentation, Timelines};
use crate::series::Trend;
use crate::{Error, render};

pub(super) fn completions(session: &Session, shell: clap_complete::Shell) -> Result<Exit, Error> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "bootdiff", &mut script);
    session.print(&String::from_utf8_lossy(&script)).map(|()| Exit::Passed)
}

pub(super) fn man(session: &Session, folder: Option<&Path>) -> Result<Exit, Error> {
    let mut page = Vec::new();
    let outcome = match folder {
        Some(folder) => std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Arguments::command(), folder)),
        None => clap_mangen::Man::new(Arguments::command()).render(&mut page),
    };
    outcome.map_err(|error| files::error(folder.unwrap_or(Path::new("stdout")), describe(&error)))?;
    session.print(&String::from_utf8_lossy(&page)).map(|()| Exit::Passed)
}

pub(super) fn schema(session: &Session, of: Schema) -> Result<Exit, Error> {
    let output = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let schema = match of {
        Schema::Baseline => schemars::schema_for!(Baseline),
        Schema::Report => output.into_root_schema_for::<Presentation<'_>>(),
        Schema::Parse => output.into_root_schema_for::<Timelines<'_>>(),
        Schema::Notes => output.into_root_schema_for::<ReleaseNotes>(),
        Schema::Explain => output.into_root_schema_for::<Explanations>(),
        Schema::Trend => output.into_root_schema_for::<Trend>(),
    };
    session.print(&render::json(&schema)).map(|()| Exit::Passed)
}
