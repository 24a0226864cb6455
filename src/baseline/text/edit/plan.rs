//! Decides which children of a YAML map or list are kept, removed or added.

use hashbrown::HashMap;
use itertools::Itertools;

use crate::baseline::text::outline::{Notation, Outline};
use crate::baseline::text::yaml::Value;

/// One child of a collection after the edit.
pub(super) enum ChildEdit<'a> {
    Keep {
        index: usize,
        old: &'a Value,
        new: &'a Value,
    },
    /// A child that is written in the file but that `learn` would not write, such as an empty list. It stays as
    /// it is.
    Leave(usize),
    Add {
        key: Option<&'a Value>,
        value: &'a Value,
    },
}

impl ChildEdit<'_> {
    /// The child's index in the old text, if it was there.
    pub fn index(&self) -> Option<usize> {
        match *self {
            Self::Keep { index, .. } | Self::Leave(index) => Some(index),
            Self::Add { .. } => None,
        }
    }
}

/// The edits that turn `old` into `new`. `None` if the node is not the same kind of collection.
pub(super) fn plan<'a>(node: &Outline, old: &'a Value, new: &'a Value) -> Option<Vec<ChildEdit<'a>>> {
    match (node.notation, old, new) {
        (Notation::BlockList | Notation::FlowList, Value::Sequence(old), Value::Sequence(new))
            if old.len() == node.children.len() =>
        {
            Some(plan_list(old, new))
        }
        (Notation::BlockMap | Notation::FlowMap, Value::Mapping(_), Value::Mapping(_)) => {
            Some(plan_map(node, old, new))
        }
        (Notation::BlockList | Notation::FlowList, Value::Null, Value::Sequence(new)) => {
            Some(plan_list(&[], new))
        }
        (Notation::BlockMap | Notation::FlowMap, Value::Null, Value::Mapping(_)) => {
            Some(plan_map(node, old, new))
        }
        _ => None,
    }
}

fn plan_list<'a>(old: &'a [Value], new: &'a [Value]) -> Vec<ChildEdit<'a>> {
    // Stages are matched by name, and known problems by everything but `times`.
    let identity = |item: &Value| match (item.get("name"), item.as_mapping()) {
        (Some(name), _) => name.clone(),
        (None, Some(map)) => {
            Value::Mapping(map.clone().into_iter().filter(|(key, _)| key != "times").collect())
        }
        (None, None) => item.clone(),
    };
    let mut unused =
        old.iter().enumerate().rev().map(|(index, item)| (identity(item), index)).into_group_map();
    let step = |item: &'a Value| match unused.get_mut(&identity(item)).and_then(Vec::pop) {
        Some(index) => ChildEdit::Keep { index, old: &old[index], new: item },
        None => ChildEdit::Add { key: None, value: item },
    };
    new.iter().map(step).collect()
}

fn plan_map<'a>(node: &Outline, old: &'a Value, new: &'a Value) -> Vec<ChildEdit<'a>> {
    let keys =
        node.children.iter().map(|child| child.key.as_ref().map_or("", |key| &*key.text)).collect_vec();
    let index_by_key: HashMap<_, _> = keys.iter().copied().zip(0..).collect();

    // A new key goes after the existing key that precedes it in a learned file, or first if there is none.
    let mut added_after = HashMap::<Option<usize>, Vec<_>>::new();
    let mut previous = None;
    for (key, value) in new.as_mapping().into_iter().flatten() {
        let name = key.as_str().unwrap_or_default();
        match index_by_key.get(name) {
            Some(&index) => previous = Some(index),
            None if old.get(name) == Some(value) => {}
            None => added_after.entry(previous).or_default().push(ChildEdit::Add { key: Some(key), value }),
        }
    }

    let mut steps = added_after.remove(&None).unwrap_or_default();
    for (index, key) in keys.into_iter().enumerate() {
        steps.extend(match (old.get(key), new.get(key)) {
            (old, Some(new)) => Some(ChildEdit::Keep { index, old: old.unwrap_or(&Value::Null), new }),
            (None, None) => Some(ChildEdit::Leave(index)),
            (Some(_), None) => None,
        });
        steps.extend(added_after.remove(&Some(index)).unwrap_or_default());
    }
    steps
}
