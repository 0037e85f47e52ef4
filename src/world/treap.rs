//! Ordered sets of indices, which share one pool of nodes.
//!
//! Each set is a treap (Seidel and Aragon, 1996), and is known by its root. A treap is a binary search tree by its
//! keys and a heap by its priorities. Here a priority is a hash of the key, which keeps the tree shallow on average
//! and need not be stored.
//!
//! - To insert, descend to the first node of lower priority, put the new node there, and split that subtree by the
//!   key into its two children.
//! - To remove, merge the node's two subtrees in its place, always taking the root of higher priority first.
//!
//! Both go from the top down, and so need no stack.

/// A key, and the nodes with lower and with higher keys. Node zero stands for none.
pub(super) type TreapNode = [u32; 3];

const KEY: usize = 0;
const LOWER: usize = 1;
const HIGHER: usize = 2;

/// A child pointer, named by its node and its field there. While a set is changed, its root is a child of node zero.
type Link = (u32, usize);
const ROOT: Link = (0, LOWER);

/// The allocator of treap nodes, which tracks those that are in no set.
#[derive(Clone, Copy)]
pub(super) struct Pool {
    /// The highest node that has ever been used.
    last: u32,
    /// The head of the list of freed nodes, which are chained through `LOWER`, or zero if there are none.
    free: u32,
}

impl Pool {
    pub(super) const UNUSED: Self = Self { last: 0, free: 0 };
}

fn priority(key: u32) -> u32 {
    let mixed = key.wrapping_mul(0x9e37_79b9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}

#[inline]
fn node(nodes: &[TreapNode], at: u32) -> Option<&TreapNode> {
    nodes.get(at as usize).filter(|_| at != 0)
}

/// The side of `node` on which `key` lies.
#[inline]
fn side(node: &TreapNode, key: u32) -> usize {
    LOWER + usize::from(key > node[KEY])
}

/// The least key that is not below `least`, in the set whose root is `at`.
#[inline]
pub(super) fn first_from(nodes: &[TreapNode], mut at: u32, least: u32) -> Option<u32> {
    let mut found = None;
    while let Some(node) = node(nodes, at) {
        found = if node[KEY] >= least { Some(node[KEY]) } else { found };
        at = node[side(node, least)];
    }
    found
}

pub(super) struct Treaps<'a> {
    pub nodes: &'a mut [TreapNode],
    pub pool: &'a mut Pool,
}

impl Treaps<'_> {
    fn set(&mut self, (at, field): Link, value: u32) {
        if let Some(slot) = self.nodes.get_mut(at as usize).and_then(|node| node.get_mut(field)) {
            *slot = value;
        }
    }

    fn root(&self) -> u32 {
        self.nodes.first().map_or(0, |head| head[LOWER])
    }

    /// Descends from `root` toward `key`, for as long as `go_on` accepts each node's key. Returns the last link that it
    /// followed, and the node that this leads to.
    #[inline]
    fn descend(&mut self, root: u32, key: u32, go_on: impl Fn(u32) -> bool) -> (Link, u32) {
        self.set(ROOT, root);
        let (mut link, mut at) = (ROOT, root);
        while let Some(node) = node(self.nodes, at).filter(|node| go_on(node[KEY])) {
            (link, at) = ((at, side(node, key)), node[side(node, key)]);
        }
        (link, at)
    }

    /// Adds a key that the set lacks. The pool must have a node to spare.
    #[inline(never)]
    pub(super) fn insert(&mut self, root: &mut u32, key: u32) {
        let mut new = self.pool.free;
        match node(self.nodes, new) {
            Some(free) => self.pool.free = free[LOWER],
            None => (new, self.pool.last) = (self.pool.last + 1, self.pool.last + 1),
        }
        let (link, mut at) = self.descend(*root, key, |other| priority(other) > priority(key));
        self.set(link, new);
        self.set((new, KEY), key);
        // Split the subtree that the new node has replaced, by `key`, into that node's two children.
        let (mut lower, mut higher) = ((new, LOWER), (new, HIGHER));
        while let Some(&node) = node(self.nodes, at) {
            let (onward, end) =
                (side(&node, key), if key > node[KEY] { &mut lower } else { &mut higher });
            self.set(core::mem::replace(end, (at, onward)), at);
            at = node[onward];
        }
        self.set(lower, 0);
        self.set(higher, 0);
        *root = self.root();
    }

    /// Takes out a key that the set has.
    #[inline(never)]
    pub(super) fn remove(&mut self, root: &mut u32, key: u32) {
        let (mut link, old) = self.descend(*root, key, |other| other != key);
        let Some(&[_, mut lower, mut higher]) = self.nodes.get(old as usize) else { return };
        // Merge the removed node's two subtrees in its place.
        while let (Some(&low), Some(&high)) = (node(self.nodes, lower), node(self.nodes, higher)) {
            if priority(low[KEY]) > priority(high[KEY]) {
                self.set(link, lower);
                (link, lower) = ((lower, HIGHER), low[HIGHER]);
            } else {
                self.set(link, higher);
                (link, higher) = ((higher, LOWER), high[LOWER]);
            }
        }
        self.set(link, lower | higher);
        self.set((old, LOWER), self.pool.free);
        (self.pool.free, *root) = (old, self.root());
    }
}
