//! Learns a group's baseline from its typical runs. If an odd run were included, the baseline would allow what is
//! odd about it.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash};
use std::time::Duration;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use strum::VariantArray;

use super::grouping::fewest_in_group;
use crate::baseline::{Baseline, Names};
use crate::error::Error;
use crate::learn::{LearnOptions, learn_unchecked};
use crate::model::thresholds::{LASTING_SPAN, LONE_WHOLE_FACTOR, OUTNUMBERED, RECOVERED_AFTER};
use crate::model::{
    Attribute, Expect, Health, Kind, Milestone, Object, ObjectSet, Problem, Run, Scope, Value,
};

/// A sample of this many runs is enough to learn how long the stages take.
const MOST_SAMPLED: usize = 200;

/// The typical ones among some runs that have the same milestones and objects.
pub(super) fn runs(mut runs: Vec<&Run>) -> Vec<&Run> {
    keep_healthiest(&mut runs);
    keep_usual_configuration(&mut runs);
    keep_usual_attributes(&mut runs);
    keep_usual_settings(&mut runs);
    keep_usual_speed(&mut runs);
    sample(&runs)
}

fn keep_healthiest(runs: &mut Vec<&Run>) {
    keep_usual(runs, |run| {
        run.problems.iter().map(|problem| (problem.kind, problem.subject.clone(), problem.class)).collect()
    });
    // A fault is never typical, however many runs have it.
    *runs = runs.iter().copied().min_set_by_key(|run| {
        let unwell =
            run.objects.iter().filter_map(|object| object.health.as_ref()).filter(|health| !health.is_well());
        ongoing_problems(run).count() + unwell.count()
    });
}

fn keep_usual_configuration(runs: &mut Vec<&Run>) {
    let values = |kind: Kind| {
        move |run: &&'_ Run| {
            run.milestones_of(kind).map(|own| (own.subject.clone(), own.value.clone())).collect_vec()
        }
    };
    keep_commonest(runs, |run| vec![((), run.evidence.clone())]);
    keep_usual(runs, |run| {
        let idle = run.objects.iter().filter(|object| object.health == Some(Health::Idle));
        idle.map(|object| object.id.clone()).collect()
    });
    keep_usual(runs, |run| vec![run.starts]);
    keep_usual(runs, |run| vec![run.version.clone()]);
    keep_commonest(runs, values(Kind::Admission));
    keep_commonest(runs, |run| vec![((), values(Kind::ServiceCidr)(run))]);
    keep_commonest(runs, |run| vec![((), run.feature_gates.clone())]);
    keep_usual(runs, |run| {
        let counted = run.milestones_of(Kind::Crd).filter(|_| run.has_counts());
        counted.map(|group| (group.subject.clone(), group.count)).collect()
    });
    keep_commonest(runs, |run| {
        let is_dns = |service: &&Milestone| service.subject == "kube-system/kube-dns";
        run.milestones_of(Kind::Service).filter(is_dns).map(|service| ((), service.value.clone())).collect()
    });
}

fn keep_usual_attributes(runs: &mut Vec<&Run>) {
    for attribute in Attribute::VARIANTS {
        let values = |run: &Run| {
            let value = |object: &Object| Some((object.id.clone(), object.get(*attribute)?.clone()));
            run.objects.iter().filter_map(value).collect_vec()
        };
        keep_usual(runs, |run| values(run));
        // Healthy clusters differ in their nodes, and during an upgrade in the images whose tag is the Kubernetes
        // version.
        keep_commonest(runs, |run| {
            let has_version = |value: &Value| {
                run.version.as_ref().is_some_and(|version| value.members().any(|it| it.contains(version)))
            };
            values(run)
                .into_iter()
                .filter(|(id, value)| id.kind.listed_as() != Kind::Node && !has_version(value))
                .collect()
        });
    }
}

fn keep_usual_settings(runs: &mut Vec<&Run>) {
    let common = ObjectSet::common_to(runs);
    let varying = common.objects.iter().filter(|(id, _)| !id.kind.is_derived()).flat_map(|(id, expected)| {
        expected
            .fields
            .iter()
            .filter(|(_, expect)| **expect == Expect::Varies)
            .map(move |(field, _)| (id, field))
    });
    let varying = varying.collect_vec();
    keep_commonest(runs, |run| {
        varying
            .iter()
            .filter_map(|&(id, field)| Some(((id, field), run.object(id)?.fields.get(field).cloned())))
            .collect()
    });
}

fn keep_usual_speed(runs: &mut Vec<&Run>) {
    let took = |run: &Run| {
        run.milestones
            .iter()
            .filter(|milestone| milestone.kind.is_timed())
            .map(|milestone| milestone.at)
            .max()
    };
    let usual =
        runs.iter().map(|run| took(run)).sorted().nth(runs.len() / 2).flatten().unwrap_or(Duration::ZERO);
    runs.retain(|run| took(run) <= Some(usual.mul_f64(LONE_WHOLE_FACTOR)));
}

/// The problems that have lasted and are still logged when the run ends, whether or not they stop any work.
fn ongoing_problems(run: &Run) -> impl Iterator<Item = &Problem> {
    run.problems.iter().filter(|problem| {
        problem.persists()
            && problem.last >= problem.at + LASTING_SPAN
            && problem.last + RECOVERED_AFTER >= run.end
    })
}

/// Chooses evenly spaced runs, and every run whose milestones, problems and nodes differ from those of all runs
/// before it.
fn sample<'a>(runs: &[&'a Run]) -> Vec<&'a Run> {
    let step = runs.len().div_ceil(MOST_SAMPLED).max(1);
    let mut seen = HashSet::new();
    let is_taken = |(index, run): &(usize, &&Run)| {
        let hasher = seen.hasher();
        let milestones = run.milestones.iter().map(|it| hasher.hash_one((it.kind, &it.subject, it.count)));
        let problems = run.problems.iter().map(|it| hasher.hash_one((it.kind, &it.subject, it.class)));
        let nodes =
            run.objects.iter().filter(|it| it.kind() == Kind::Node).map(|it| hasher.hash_one(&it.fields));
        let mix = milestones.chain(problems).chain(nodes).fold(0, u64::wrapping_add);
        seen.insert(mix) || index % step == 0
    };
    runs.iter().enumerate().filter(is_taken).map(|(_, run)| *run).collect()
}

/// Where at least half of the runs have the same value for a key, such as a workload's image, leaves out the runs
/// that have another. Otherwise the baseline would allow any value there.
fn keep_commonest<'a, K: Hash + Eq, V: Hash + Eq>(
    runs: &mut Vec<&'a Run>,
    values: impl Fn(&&'a Run) -> Vec<(K, V)>,
) {
    let values = runs.iter().map(values).collect_vec();
    let (holders, with_key) =
        (values.iter().flatten().counts(), values.iter().flatten().map(|(key, _)| key).counts());
    let mut commonest = HashMap::new();
    // The sort is stable, so in a tie the first run decides every key.
    for pair @ (key, value) in values.iter().flatten().sorted_by_cached_key(|pair| Reverse(holders[pair])) {
        if holders[pair] * 2 >= with_key[key] {
            commonest.entry(key).or_insert(value);
        }
    }
    let departures = |own: &Vec<(K, V)>| {
        own.iter().filter(|(key, value)| commonest.get(key).is_some_and(|usual| *usual != value)).count()
    };
    let kept = runs.iter().zip(&values).min_set_by_key(|(_, own)| departures(own));
    *runs = kept.into_iter().map(|(run, _)| *run).collect();
}

/// Leaves out the runs that have a rare value, unless that would leave out most runs.
fn keep_usual<'a, T: Hash + Eq>(runs: &mut Vec<&'a Run>, traits: impl Fn(&&'a Run) -> Vec<T>) {
    let traits = runs.iter().map(traits).collect_vec();
    let holders = traits.iter().flatten().counts();
    let fewest = (runs.len() / OUTNUMBERED).max(fewest_in_group(runs.len()));
    let is_usual = |own: &&Vec<T>| own.iter().all(|own| holders[own] >= fewest);
    let usual = runs.iter().zip(&traits).filter(|(_, own)| is_usual(own)).map(|(run, _)| *run).collect_vec();
    if usual.len() * 2 > runs.len() {
        *runs = usual;
    }
}

pub(super) fn baseline(
    name: &str,
    runs: &[&Run],
    scope: Scope,
    window: Option<Duration>,
) -> Result<Baseline, Error> {
    let options =
        LearnOptions { name: name.to_owned(), scope, window, allow_mixed: true, ..LearnOptions::default() };
    // A fleet is often in the middle of an upgrade.
    let versions = Names(runs.iter().filter_map(|run| run.version.clone()).sorted().dedup().collect());
    Ok(learn_unchecked(runs, &options)?.baseline.changed(|baseline| {
        baseline.kubernetes = versions;
        // A problem that goes on is reported, even if every cluster has it.
        let ongoing = runs.iter().copied().flat_map(ongoing_problems).collect_vec();
        baseline.known_problems.retain(|known| !ongoing.iter().any(|problem| known.describes(problem)));
    }))
}
