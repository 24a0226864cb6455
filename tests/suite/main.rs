//! Tests of the command and the library, in one binary because each binary is slow to link.

mod accept;
#[cfg(unix)]
mod action;
mod baselines;
mod belonging;
mod bundles;
mod commands;
mod containers;
mod deviations;
mod edits;
mod evidence;
mod files;
mod fleet;
mod follow;
mod forms;
mod layers;
mod learn;
mod limits;
mod logs;
mod manual;
mod messages;
mod nights;
mod notes;
mod objects;
mod outages;
mod policy;
mod properties;
mod released;
mod reports;
mod restarts;
mod sandbox;
mod starts;
mod timing;
mod trend;
mod upkeep;
mod waivers;
