//! Answers a host's hook.
//!
//! One message goes from the host to its context in four steps:
//!
//! 1. [`Call::read`] takes the host's JSON, which the [`Host`](crate::Host) turns into an [`Event`].
//! 2. [`Responder::open`] opens the skills as that host [sees](crate::View) them, and
//!    [`Responder::for_event`] adds those of the packages that the conversation has worked in.
//! 3. [`Responder::answer`] asks the event's [`Session`](skillbook::Session) for an [`Answer`].
//! 4. [`Call::output`] has the host shape that as the JSON that it expects.

mod answer;
mod call;
mod caller;
mod event;
pub(crate) mod input;
mod notes;
pub(crate) mod protocol;
mod reach;
mod reading;
mod responder;
pub(crate) mod typed;

pub use self::{
    answer::Answer,
    call::Call,
    caller::{Caller, session_of_request},
    event::{Event, EventKind, Start},
    notes::Notes,
    responder::{Options, Responder},
};
