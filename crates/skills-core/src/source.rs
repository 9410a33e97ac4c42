//! Where skills come from, and how a crate registers a source of its own.

use std::sync::Arc;

use crate::{BoxError, Problem, Skill, async_trait};

/// What a source found. One bad file never hides another, so there can be both.
#[derive(Clone, Debug, Default)]
pub struct Scan {
    /// The skills, in the source's own order: of two with one name, the first is listed.
    pub skills: Vec<Arc<Skill>>,
    /// What was repaired or left out.
    pub problems: Vec<Problem>,
}

impl FromIterator<Skill> for Scan {
    fn from_iter<I: IntoIterator<Item = Skill>>(skills: I) -> Self {
        Self { skills: skills.into_iter().map(Arc::new).collect(), problems: Vec::new() }
    }
}

/// Anything that can supply skills.
#[async_trait]
pub trait SkillSource: Send + Sync {
    /// A short, stable name. It orders sources within a layer, and appears in problems.
    fn name(&self) -> &str;

    /// Finds the skills as they are now. This runs before every turn, so cache what is slow.
    ///
    /// `Err` is for a source that could not run at all.
    async fn scan(&self) -> Result<Scan, BoxError>;
}

/// A source that a linked crate has registered with [`register_source!`](crate::register_source).
#[derive(Debug)]
pub struct Registration {
    package: &'static str,
    make: fn() -> Arc<dyn SkillSource>,
}

inventory::collect!(Registration);

impl Registration {
    #[doc(hidden)]
    pub const fn new(package: &'static str, make: fn() -> Arc<dyn SkillSource>) -> Self {
        Self { package, make }
    }

    /// Every registration in this program, by the name of its crate.
    pub fn all() -> Vec<&'static Self> {
        let mut all: Vec<_> = inventory::iter::<Self>.into_iter().collect();
        all.sort_by_key(|registration| registration.package);
        all
    }

    /// The crate that registered the source.
    pub fn package(&self) -> &'static str {
        self.package
    }

    /// Makes the source.
    pub fn source(&self) -> Arc<dyn SkillSource> {
        (self.make)()
    }
}

/// Registers a [`SkillSource`] with every program that links this crate.
///
/// The program must name the crate (`use my_skills as _;`), or the linker drops it.
///
/// `inventory` names a system that Rust 1.95 does not know. To silence that warning, put
/// `unexpected_cfgs = { level = "warn", check-cfg = ['cfg(target_os, values("qnx"))'] }` under
/// `[lints.rust]` in the crate's manifest.
///
/// ```
/// use skills_core::{BoxError, Registration, Scan, Skill, SkillSource, async_trait};
///
/// struct Greetings;
///
/// #[async_trait]
/// impl SkillSource for Greetings {
///     fn name(&self) -> &str {
///         "greetings"
///     }
///
///     async fn scan(&self) -> Result<Scan, BoxError> {
///         Ok([Skill::from_text("greet", "Say hello first.")?].into_iter().collect())
///     }
/// }
///
/// skills_core::register_source!(Greetings);
///
/// fn main() {
///     assert!(Registration::all().iter().any(|found| found.source().name() == "greetings"));
/// }
/// ```
#[macro_export]
macro_rules! register_source {
    ($source:expr) => {
        $crate::__private::inventory::submit! {
            $crate::Registration::new(::std::env!("CARGO_PKG_NAME"), || {
                ::std::sync::Arc::new($source)
            })
        }
    };
}
