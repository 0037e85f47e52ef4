//! Any two convex shapes: which test serves them.
//!
//! A [`Piece`] is one shape of a pair, and a [`Question`] is what is asked of the two. [`ask`] answers it for one pair,
//! and `many` sorts pairs of mixed kinds into lanes. Shapes' own methods, trees and worlds all go through here.

mod batches;
mod concave;
mod convex;
mod cylinders;
mod figures;
mod hulls;
mod kept;
mod many;
mod operands;
mod piece;
mod question;
mod swings;

pub(crate) use concave::{ConcaveQuestion, Held, Named, ask_concave, piece_at};
pub use convex::Convex;
pub(crate) use cylinders::CylinderTests;
pub(crate) use figures::{Toucher, meets, pieces_touch};
pub(crate) use hulls::HullTests;
pub use kept::KeptManifold;
pub(crate) use many::{Alike, BUCKET, Bucket, Buckets, Bulk, MemberKind, ask_alike};
pub(crate) use operands::piece_operand;
pub(crate) use piece::{Member, Piece, Question, Tables, with_member, with_piece};
pub(crate) use question::{FindHit, FindManifold, FindSeparation, IsTouching, ask, ask_held};
pub(crate) use swings::FindSwing;
