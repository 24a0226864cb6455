//! Tests of the command and the library, in one binary because each binary is slow to link.

mod accept;
#[cfg(unix)]
mod action;
mod baselines;
mod belonging;
mod bundles;
#[cfg(unix)]
mod collect;
mod commands;
mod containers;
mod deviations;
mod edits;
mod evidence;
mod files;
mod fitness;
mod fleet;
mod follow;
mod forms;
mod health;
#[cfg(unix)]
mod kubectl;
mod laws;
mod layering;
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
mod settings;
mod starts;
mod startups;
mod timing;
mod trend;
mod upkeep;
mod waivers;
