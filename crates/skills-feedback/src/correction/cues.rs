//! The phrases that tell a correction from other messages.
//!
//! A phrase is a row of slots. `a|b` is either word, `a?` is optional, `!a` is anything but that
//! word (and takes up none), `-ing` is a word with that ending, and `*` is up to four words.
//! `^` and `$` are the ends of the clause. Words have no capitals or apostrophes.

pub(super) const NO: &str = "no|nope|nah|noo|nooo|noooo|naw|negative";

/// Skipped at the start of a clause.
pub(super) const FILLERS: &str = "ah|and|argh|but|come|dude|eh|er|erm|gah|hey|hm|hmm|hmmm|huh|lol|\
    oh|ok|okay|please|pls|sigh|so|sorry|ugh|uh|um|umm|wait|well|whoa|yeah";

/// What follows one of these in a clause is not asserted.
pub(super) const SUPPOSING: &str =
    "if|whether|when|whenever|unless|case|says|saying|prints|shows|suppose|maybe|until";

/// The agent is blamed, even if it is put as a question.
pub(super) const REPROACH: &[&str] = &[
    "i|we already|just|clearly|explicitly|specifically|literally? told you",
    "ive|weve|have already|just? told you",
    "i already|just|clearly|explicitly|specifically|literally said|asked",
    "i didnt|never ask|asked|say|said|tell|told !thanks|thank|this|earlier|before|them|him|her",
    "i did not ask|say|tell",
    "how many times * i|we * tell|say|told|repeat|ask",
    "^ why did|would|have|are|do you still|just|even? !think|choose|pick|recommend|suggest|prefer|say|\
        use|go|need|want|decide|suggesting|recommending",
    "^ why didnt|havent|arent you",
    "^ who told|asked you",
    "^ didnt i say|tell|ask",
    "not what i|we * asked|meant|wanted|said|want|need|needed|agreed|requested|mean|mind|after|for",
    "isnt|wasnt what i|we",
];

/// Something that the agent did is called a mistake.
pub(super) const FAULT: &[&str] = &[
    "thats|youre|theyre all|just|still|also|completely|totally|plain|simply|actually|factually? \
        wrong|incorrect|mistaken|backwards|false|inaccurate|outdated|untrue",
    "^ its all|just|still|also|completely|totally? wrong|incorrect|backwards",
    "that|this|those|these|you is|was|are|were|looks|seems all|just|still|also|completely|totally? \
        wrong|incorrect|mistaken|backwards|inaccurate|outdated",
    "^ that|this|those|these|your * is|was|are|were all|still? wrong|incorrect|off|outdated|backwards",
    "you * is|was|are|were wrong|incorrect|outdated",
    "^ still|totally|completely|all? wrong|incorrect !with|answers|passwords|input|inputs",
    "thats|its|youre|is|are|was still? not quite|really|exactly? right|correct|true|accurate !now|away",
    "that|this|it still? isnt|wasnt quite? right|correct|true|accurate|it|how",
    "thats|is not how|where|the|it|our|my !end|point|problem|issue|worst|first|only|priority|fault|\
        concern|biggest",
    "^ not quite|exactly|that|this|those|these|there|like !bad|yet|sure|important|urgent|big|it|i|week|time",
    "thats|youre|you|youve * the|a wrong",
    "that|this|those|these is|was|are the wrong",
    "you|youve just|completely|totally|also|still|have|clearly? forgot|forgotten|missed|broke|broken|\
        misread|misunderstood|misspelled|ignored|skipped|messed|screwed|mixed|overwrote|hallucinated|\
        invented|confused|misinterpreted|overlooked|omitted|swapped !nothing",
    "you got|have|had * wrong|backwards|mixed|reversed",
    "^ you !are|were|can|could|may|might|never * * wrong|incorrectly|wrongly $",
    "you made * up|mistake|error|typo",
    "you left * out|off",
    "you still? didnt|havent|werent !have|need|know|seen|heard|met",
    "you did not !have|need",
    "you shouldnt|mustnt !need|worry",
    "you should not|never|have !need|access|received|permission|permissions|everything|a|an|the|it|all",
    "you were|are not? supposed to",
    "youre not? supposed to",
    "you keep|kept !going -ing",
    "youre still !running|working|thinking -ing",
    "^ you !can|could|may|are|were|nailed|saved|helped * again $",
    "you * instead of|despite",
    "^ i meant|said !to|thanks|thank|it|that|hi|yes|id",
    "^ i meant|said to !ask|say|tell|mention|add|thank|send|my|him|her|them",
    "^ i asked for|you !earlier|yesterday",
    "^ as|like i said",
    "^ stop -ing",
    "^ quit -ing",
    "^ dont|never ever? do that|this|it !yet",
    "dont|never * again $",
    "^ undo|revert that|this|those|what|your",
    "^ put|change it|that|them back",
    "other way around|round",
    "^ correction $",
    "should|shouldnt have been|used|gone",
];

/// The speaker takes the blame.
pub(super) const OWN_FAULT: &[&str] = &[
    "my bad|mistake|fault|apologies",
    "i was|am wrong|mistaken",
    "youre|you were|are? absolutely|totally? right",
    "^ never mind",
    "^ nevermind|nvm",
];

/// The message agrees, or asks for something new.
pub(super) const NO_FAULT: &[&str] = &[
    "^ yes|yep|perfect|great|exactly|nice|awesome|agreed|good",
    "^ write|create|draft|explain|translate|summarize|summarise|build|generate|implement|design|\
        describe|compare|find|give|tell|help|plan|suggest|how|what|whats|which|can|could",
];

/// What makes a "no" without a comma a refusal, unlike "no idea".
pub(super) const AFTER_BARE_NO: &[&str] = &[
    "^ i|we|you|youre|it|its|thats|that|this|the|those|these|they|theyre|our|my|not|dont|do|never|\
        always|just|only|wait|actually|please|stop",
    "^ use|put|keep|make|run|try|take|leave|remove|move|send|call|deploy|add|go|pick !in|of|for|needed",
];

/// What follows a "no" that only answers a question or turns down an offer.
pub(super) const MERE_ANSWER: &[&str] = &[
    "^ thanks|thank|thx|ty|cheers|nothing|none|all|not|never $",
    "^ thanks|thank|thx|ty|nothing|none|no|nobody|everything|looks|sounds|seems|works|go|carry|lets",
    "^ not yet|really|now|today|at|right|that|for|needed|necessary|sure|so|this|in",
    "thats|its|is|are|im|were|be|looks all|totally|perfectly? \
        fine|ok|okay|good|great|perfect|enough|alright|set|done|everything",
    "thats|be|is it|all $",
    "thats|be|is it|all for|i|from|thanks|thank",
    "^ all good|set|done",
    "^ i|we havent|didnt|cant|have|had|did|think|guess|dont|do|can|was|am|never !use|deploy|want|it|that",
    "^ ive|im|ill|weve",
    "^ it|that worked|works|helped|covers|answers|makes",
    "^ you can|dont|did|may",
    "^ dont worry|bother",
    "^ just curious|wondering|checking|asking|kidding",
    "^ keep going",
    "^ continue|proceed",
];

/// A second clause that names what was wrong.
pub(super) const CONTRAST: &[&str] = &["^ not|never"];

pub(super) const NO_CONTRAST: &[&str] = &[
    "^ not sure|bad|yet|urgent|really|now|today|too|much|that|a|at|only|even|necessarily|great|\
        ideal|important|to|quite|very|so|needed|just|gonna|going",
    "^ never mind|seen|heard|knew|thought|tried|used|had|been|got",
];

/// An instruction that replaces what the agent did.
pub(super) const REDIRECTION: &[&str] = &[
    "^ use|put|run|do|make|try|call|send|keep|go|deploy|take * * instead",
    "^ it|that|this|they|those should|must be|say|go|read|use !fine|ok|okay|good|enough|easy|quick|\
        ready|done|possible|straightforward|simple|able|all|a|fun",
    "^ we never !had|got|saw|heard|met|tried|did|talked|discussed|know|found|finished",
    "^ bad idea|call|move",
    "and|but i said|asked !to|yes|no|thanks|him|her|them|my|the|it|id",
    "^ we dont use|do|deploy|commit|push|put|run|call|write|merge|allow|store|ship|squash",
    "^ we do not use|do|deploy|commit|push|put|run|call|write|merge|allow|store|ship|squash",
    "^ we no longer",
    "^ next time",
    "^ for the last|second|third time",
    "that|this * doesnt|dont exist",
    "theres|is no such",
];

/// The same, but only as the first words of a message.
pub(super) const OPENING: &[&str] = &[
    "^ actually we|its|the|it|our|use|you !worked|works|can|did|were|have|know|fine|ok|okay|could|might",
    "^ dont|never !worry|forget|hesitate|bother|know|mind|think|care|rush|sweat|mention|be|have|need|\
        get|see|understand|remember|seen|heard|knew|thought|feel|you|tried|used|had|been|wait|mean",
    "^ do not !worry|forget|hesitate|bother|rush|feel|be",
];

/// A first clause that objects, provided that more follows.
pub(super) const OPENING_WITH_MORE: &[&str] = &["^ again|almost|close|stop $"];
