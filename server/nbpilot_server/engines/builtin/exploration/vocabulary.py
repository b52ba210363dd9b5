"""The words that questions are read with. Of two that start together, the earlier role wins."""

import re


def _words(english: str, chinese: str = "") -> re.Pattern[str]:
    pattern = rf"(?<![a-z0-9])(?:{english})(?![a-z0-9])"
    return re.compile(f"{pattern}|{chinese}" if chinese else pattern, re.IGNORECASE)


ROLES = {
    "stop": _words(r"and(?= (?:is|are|what|how|does|do|which)\b)"),
    "missing": _words(
        r"(?:missing(?:ness)?|null|nan|empty)(?: values?| data)?|nulls|gaps", "缺失值?"
    ),
    "outliers": _words(r"outliers?|anomal\w+|(?:unusual|extreme)(?: values?)?", "异常值?"),
    "segments": _words(r"segment\w*|cluster\w*", "聚类"),
    "columns": _words(r"duplicate[sd]?|data quality|(?:how many|number of) (?:columns|variables)"),
    "nunique": _words(r"(?:(?:how many|number of) )?(?:distinct|unique)|how many different"),
    "common": _words(r"common(?:est)?|frequen\w+|popular|mode|counts?", "最常见"),
    "count": _words(r"how many|number of", "多少[行个条]|数量"),
    "mean": _words(r"means?|averages?|avg", "平均[值数]?|均值"),
    "median": _words(r"medians?|typical", "中位数"),
    "std": _words(r"standard deviation|std|sd", "标准差"),
    "sum": _words(r"sum|totals?", "总[和计]?|合计"),
    "share": _words(r"share|percent(?:age)?|proportion|fraction", "比例|占比"),
    "rate": _words(r"rates?", "率"),
    "max": _words(r"max(?:imum)?|highest|largest|biggest|greatest|latest|most", "最[大高多]值?"),
    "min": _words(r"min(?:imum)?|lowest|smallest|earliest|least|fewest", "最[小低少]值?"),
    "top": _words(r"top|rank(?:ing|ed)?"),
    "bottom": _words(r"bottom"),
    "which": _words(r"which|^who", "哪[个些]?"),
    "hour": _words(r"hourly|(?:by|per|each) hour|(?<=which )hour"),
    "day": _words(r"daily|(?:by|per|each) day|(?<=which )day", "每[天日]"),
    "week": _words(r"weekly|(?:by|per|each) week|(?<=which )week", "每周"),
    "month": _words(r"monthly|(?:by|per|each) month|(?<=which )month", "[每按]月"),
    "quarter": _words(r"quarterly|(?:by|per|each) quarter|(?<=which )quarter"),
    "year": _words(r"yearly|annual(?:ly)?|(?:by|per|each) year|(?<=which )year", "[每按]年"),
    "trend": _words(
        r"(?:over|through|across) (?:time|the (?:years|months))|trend\w*|time series|evol[uv]\w+"
        r"|seasonal\w*",
        "趋势|随时间",
    ),
    "change": _words(
        r"chang\w+|grow(?:s|n|ing|th)?|ris(?:e|es|en|ing)|fall(?:s|en|ing)?|(?:in|de)creas\w+"
        r"|declin\w+|go(?:es|ing|ne)? (?:up|down)",
        "变化",
    ),
    "cause": _words(
        r"caus\w+|effects?|affect\w*|impacts?|influenc\w+|leads? to|driv(?:e|es)", "影响|导致"
    ),
    "relation": _words(
        r"relat\w+|correlat\w+|associat\w+|link(?:s|ed)?|depend\w*|vs|versus|against",
        "关系|相关性?|有关",
    ),
    "by": _words(
        r"(?:(?:grouped|broken down|split) )?by|per|(?:for |in |of )?(?:each|every)|across|between",
        "按|各个?|每个?|不同",
    ),
    "compare": _words(
        r"compar\w+|differ\w*|var(?:y|ies)|higher|lower|more|less|than|breakdown|same", "比较|差异"
    ),
    "distribution": _words(r"distribut\w+|histogram|spread|range", "分布"),
    "explore": _words(
        r"explor\w+|eda|analy[sz]\w+|describe|summar\w+|overview|profile|insights?|interesting"
        r"|stands? out|patterns?|look|understand|investigate|examine|inspect|notable|going on"
        r"|tell me (?:about|something)|learn|findings|statistics",
        "探索性?|分析|概[览况]|描述",
    ),
    "without": _words(
        r"without(?: using)?|exclud(?:e|ing)|ignor(?:e|ing)|drop(?:ping)?|omit(?:ting)?|except"
        r"|leav(?:e|ing) out|(?:do not|don['’]t) (?:use|include)",
        "排除",
    ),
    "forecast": _words(r"will|next|future|tomorrow|project(?:ed|ions?)|extrapolate", "未来"),
    "join": _words(r"join\w*|merg\w+|combine"),
    "why": _words(r"why|reasons?|what if|would|should", "为什么"),
    # Ignoring one of these would change what is asked.
    "unread": _words(
        r"not?|non|never|neither|\w+n['’]t|only|unless|last|first|recent|past|previous|ratio|minus"
        r"|plus|times|divided|squared|log|weighted|cumulative|rolling|moving|percentiles?|paired"
        r"|quantiles?|quartiles?|variance|control(?:ling)?|adjust\w+|above|below|under|after"
        r"|before|since|until|older|younger|best|worst",
        "不|没有|只",
    ),
    "within": _words(r"for|among(?:st)?|in|where|when|with|whose|who|if|during|from|at|on|over"),
    "or": _words(r"or"),
    "entity": _words(
        r"people|(?:customer|passenger|patient|user|employee|student|respondent|participant)s?"
    ),
    "filler": _words(
        r"an?|the|of|and|to|is|are|was|were|be|been|do|does|did|has|have|had|what|whats|s|how|much"
        r"|there|this|that|these|those|it|its|their|they|i|me|my|we|our|us|you|can|could|please"
        r"|show|give|tell|find|get|see|know|want|need|like|help|check|test|plot|chart|graph|draw"
        r"|visuali[sz]\w+|calculate|compute|report|list|identify|run|perform|make|take|focus\w*"
        r"|whether|any|anything|some|all|overall|whole|about|into|as|also|then|here|quick|main|key"
        r"|especially|particularly|strong(?:est|ly)?|significant(?:ly)?|statistically|really"
        r"|data(?: ?sets?)?|table|file|csv|columns?|variables?|features?|values?|levels?|groups?"
        r"|categor(?:y|ies)|rows?|records?|entries|observations?|cases|items?|paid|pay",
        "数据集?|是多少|是什么|一下|如何|是否|之间|这[个份些]|[的和与是吗有请了]",
    ),
}

COMPARISONS = {
    ">=": r">=|≥|at least|since",
    "<=": r"<=|≤|at most|up to",
    "!=": r"!=|≠",
    ">": r">|above|over|after|exceeds|(?:greater|more|higher|larger) than|大于",
    "<": r"<|below|under|before|(?:less|fewer|lower|smaller) than|小于",
    "==": r"==?|equals?(?: to)?|等于|",
}
