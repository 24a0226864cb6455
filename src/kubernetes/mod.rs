//! What is known about Kubernetes apart from its messages: releases, groups, plugins and components.

mod component;
mod groups;
mod image;
mod image_change;
mod plugins;
mod release;
mod versions;
mod webhooks;
mod word_list;

pub(crate) use component::{Component, title};
pub(crate) use groups::{group_of, is_aggregated, is_built_in, is_stable, last_part, resource_group};
pub(crate) use image::{ContainerImage, Image};
pub(crate) use image_change::ImageChange;
pub(crate) use plugins::plugin_purpose;
pub(crate) use release::Release;
pub(crate) use versions::{compare_versions, migration, successor};
pub(crate) use webhooks::fails_more_openly;
pub(crate) use word_list::is_among;
