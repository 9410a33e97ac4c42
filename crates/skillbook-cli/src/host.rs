//! A host's name as an argument.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use skillbook_hosts::Host;

/// Takes the id of any host that [`skillbook_hosts`] knows, and lists them in the help.
pub(crate) fn parser() -> impl TypedValueParser<Value = &'static dyn Host> {
    let hosts = skillbook_hosts::ALL.iter();
    let values = hosts.map(|host| PossibleValue::new(host.id()).help(host.name()));
    PossibleValuesParser::new(values).try_map(|id| skillbook_hosts::find(&id).ok_or("no such host"))
}
