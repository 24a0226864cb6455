//! Remembers what was computed for recent messages. A sick apiserver logs the same errors for hours, and the
//! logs of a fleet have the same milestones.

use std::hash::BuildHasher;

/// A cache of fixed size, whose key is `N` byte strings. The first of them should be the one that varies most.
///
/// Each key has one slot, and replaces the key that was there. Slots keep their buffers, so that a miss allocates
/// nothing.
pub(crate) struct MessageCache<V, const N: usize> {
    slots: Vec<CacheSlot<V, N>>,
    max_key_length: usize,
    /// The value of the last key that was too long to keep.
    uncached: V,
}

#[derive(Default)]
struct CacheSlot<V, const N: usize> {
    key: Option<[Vec<u8>; N]>,
    value: V,
}

impl<V: Default, const N: usize> MessageCache<V, N> {
    /// `slots` must be a power of two.
    pub fn new(slots: usize, max_key_length: usize) -> Self {
        debug_assert!(slots.is_power_of_two());
        let slots = std::iter::repeat_with(CacheSlot::default).take(slots).collect();
        Self { slots, max_key_length, uncached: V::default() }
    }

    /// The value for `key`. On a miss, `compute` must overwrite an old value, and depend on nothing but the key.
    #[inline]
    pub fn get(&mut self, key: [&[u8]; N], compute: impl FnOnce(&mut V)) -> &V {
        if key[0].len() > self.max_key_length {
            compute(&mut self.uncached);
            return &self.uncached;
        }
        let hash = foldhash::fast::FixedState::default().hash_one(key[0]);
        let index = hash as usize & (self.slots.len() - 1);
        let slot = &mut self.slots[index];
        if slot.key.as_ref().is_none_or(|kept| *kept != key) {
            compute(&mut slot.value);
            let kept = slot.key.get_or_insert([const { Vec::new() }; N]);
            for (part, kept) in key.into_iter().zip(kept) {
                part.clone_into(kept);
            }
        }
        &slot.value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_reused_only_for_the_same_short_key() {
        let mut cache = MessageCache::<u32, 2>::new(4, 5);
        let mut get = |key: [&str; 2], new| *cache.get(key.map(str::as_bytes), |value| *value = new);
        assert_eq!(get(["", ""], 1), 1);
        assert_eq!([get(["no", "a.go"], 2), get(["no", "a.go"], 3), get(["no", "b.go"], 4)], [2, 2, 4]);
        assert_eq!([get(["too long", ""], 5), get(["too long", ""], 6)], [5, 6]);
    }
}
