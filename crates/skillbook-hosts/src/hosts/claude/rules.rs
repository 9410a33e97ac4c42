//! The permission rules that deny skills to the model.

/// One entry of `permissions.deny`, as far as it concerns skills.
#[derive(Debug)]
pub(super) enum DenyRule {
    Exact(String),
    Prefix(String),
    /// A `*` in it stands for any text.
    Pattern(String),
}

impl DenyRule {
    pub(super) fn parse(rule: &str) -> Option<Self> {
        let inside = match rule.trim() {
            "Skill" | "*" => "",
            rule => rule.strip_prefix("Skill(")?.strip_suffix(')')?,
        };
        // A rule may name the tool's parameter.
        if let Some(pattern) = inside.strip_prefix("skill:") {
            return Some(Self::Pattern(pattern.to_owned()));
        }
        let name = inside.strip_prefix('/').unwrap_or(inside);
        Some(match name.strip_suffix(" *").or(name.strip_suffix(":*")) {
            Some(prefix) => Self::Prefix(prefix.to_owned()),
            None if name.is_empty() || name == "*" => Self::Prefix(String::new()),
            None => Self::Exact(name.to_owned()),
        })
    }

    pub(super) fn denies(&self, name: &str) -> bool {
        match self {
            Self::Exact(exact) => name == exact,
            Self::Prefix(prefix) => name.starts_with(prefix),
            Self::Pattern(pattern) => fits(pattern, name),
        }
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return name == pattern };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(mut left) = name.strip_prefix(start) else { return false };
    for piece in middle.split('*') {
        let Some((_, after)) = left.split_once(piece) else { return false };
        left = after;
    }
    left.ends_with(end)
}

#[cfg(test)]
mod tests {
    use super::DenyRule;

    fn denies_invoices(rule: &str) -> bool {
        DenyRule::parse(rule).is_some_and(|rule| rule.denies("invoices"))
    }

    #[test]
    fn a_rule_denies_by_name_by_prefix_or_by_pattern() {
        for inside in
            ["*", "invoices", "/invoices", "inv *", "inv:*", "skill:invoices", "skill:i*c*s"]
        {
            assert!(denies_invoices(&format!("Skill({inside})")), "{inside}");
        }
        assert!(denies_invoices("Skill"));
        for rule in ["Skill(inv)", "Skill(voices *)", "Skill(skill:i*x*s)", "Skills", "Bash(inv *)"]
        {
            assert!(!denies_invoices(rule), "{rule}");
        }
    }
}
