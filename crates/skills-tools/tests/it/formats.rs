use schemars::JsonSchema;
use skills_core::tool::{Access, Effect, Spec};
use skills_tools::Format;

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "only its schema is used")]
struct Arguments {
    /// A property with the name of a keyword.
    format: String,
    limit: Option<usize>,
    #[serde(default)]
    tags: Vec<String>,
    /// How fast.
    pace: Option<Pace>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
enum Pace {
    /// Slowly.
    Slow,
    /// Quickly.
    Fast,
}

#[test]
fn each_provider_gets_its_own_shape() {
    let spec = Spec::new::<Arguments>("tidy", "Tidies up.", Effect::Destroys, Access::Writers);
    for format in Format::ALL {
        insta::assert_json_snapshot!(format.as_str(), format.shape(&spec));
    }
}
