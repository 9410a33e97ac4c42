//! Answers a host's hook.
//!
//! One message goes from the host to its context in four steps:
//!
//! 1. [`Call::read`] takes the host's JSON, which the [`Host`](crate::Host) turns into an [`Event`].
//! 2. [`Responder::open`] opens the skills as that host [sees](crate::View) them.
//! 3. [`Responder::answer`] asks the event's [`Session`](skillbook::Session) for an [`Answer`].
//! 4. [`Call::output`] has the host shape that as the JSON that it expects.

mod answer;
mod call;
mod event;
pub(crate) mod input;
pub(crate) mod protocol;
mod responder;

pub use self::{
    answer::Answer,
    call::Call,
    event::{Event, EventKind, Start},
    responder::{Options, Responder},
};
