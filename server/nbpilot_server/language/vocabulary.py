"""The words that mean the same in any table. A word may have several roles."""

import re

from nbpilot_protocols.goals import METRICS


def _words(english: str, chinese: str = "") -> re.Pattern[str]:
    """A space also stands for a hyphen."""
    pattern = rf"(?<![a-z0-9])(?:{english.replace(' ', '[ -]')})(?![a-z0-9])"
    return re.compile(f"{pattern}|{chinese}" if chinese else pattern, re.IGNORECASE)


_PERIODS = "hour|day|week|month|quarter|year"
_DATA = r"(?:the |this |my |our )?(?:data(?: ?sets?)?|table|file)"

SOFT = {
    "filler": _words(
        r"must|obviously|fine|i\.e\.?|that is|(?:over |of )all time|"
        r"an?|the|what|whats|how|there|this|that|these|those|it|its|their|they|them|i|me|my|we|our"
        r"|us|you|your|s|d|m|ll|re|ve|can|could"
        r"|would(?= (?:you|like|love|be (?:great|good|nice|helpful)))|grateful|appreciate|great"
        r"|nice|helpful|handy|useful|should(?= be predicted)|anyone|anybody|someone|please|pls"
        r"|kindly|hi"
        r"|hello|hey|thanks?|ok(?:ay)?|let|lets|like|love|want(?:ed)?|need|help|know|wonder(?:ing)?"
        r"|curious|interested|care|about|as|so|some|any|anything|here|quick(?:ly)?|simple|now"
        r"|actually|really|exactly|roughly|still|currently|current|so far|ever|to date|all time"
        r"|overall|whole|entire|full|altogether|possible|figures?|numbers|values?"
        r"|columns?|fields?|variables?|features?|attributes?|factors?|levels?|groups?|ones?|out"
        r"|data(?: ?sets?)?|table|file|csv|spreadsheet|results?|info(?:rmation)?|details|whether"
        r"|mak(?:e|ing) sure|enough|look(?:ing)? for|(?<=test )sets?|if|look(?:s|ing)? like"
        r"|(?:bar|line|pie) (?:chart|graph|plot)",
        "数据集?|是多少|是什么|一下|如何|是否|之间|这[个份些]|[的是吗有请了]",
    ),
    "request": _words(
        r"show|display|give|tell|find|see|check|plot|chart|graph|draw|visuali[sz]e|calculate"
        r"|compute|report|identify|list|pull(?: up)?|fetch|print|provide|work out|figure out|name"
        r"|select|pick|choose|produce|prepare|return(?= (?:the|all|me))|output|extract|determine"
        r"|try|run|perform|build|create|train|fit|develop|estimate|detect|flag|spot",
        "构建|建立",
    ),
    "verb": _words(
        r"is|are|was|were|be|been|being|am|do|does|did|done|has|have|had|having|gets?|got|getting"
        r"|mak(?:e|es|ing)(?: up)?|made(?: up)?|(?:brings?|bringing|brought)(?: in)?|generat\w+"
        r"|produc(?:e|es|ed)|sells?|sold|buys?|bought|purchased|placed?|recorded|logged|receiv\w+"
        r"|saw|seen|handl\w+|takes?|took|taken|comes?|came|coming|go|goes|went|going|ends? up"
        r"|ended up|account(?:s|ed)? for|contribut\w+|represents?|works?|working|lives?|living"
        r"|based"
        r"|located|belongs?|occur\w*|happen\w*|fly|flies|flew|flown|carr(?:y|ies|ied)|reported"
        r"|raised|submitted|served?|stands?|sits?|falls? (?:in|into)|uses?|used|pays?|paid|earn\w*"
        r"|spends?|spent|scored?|scores|assigned|marked|ran|runs|operated?|achieved?|ordered"
        r"|issued|written|travel\w*|lived|worked|cover(?:ed|s)?|booked|billed|processed|dealt|held"
        r"|holds?|owns?|owned|managed|worth|given(?= to)|gave|reached|hit|remain(?:s|ed)?"
        r"|left(?= (?:in|on|at|by|for))|collect\w*|gain(?:ed)?|consum(?:e|es|ed)|saw|sees|drew"
        r"|pulled in|took in|add(?:s)? to|amounts? to|comes? to|entered|listed|appears?|employ"
        r"|exist|teach(?:es)?|taught|attends?|offers?|charges?|charged"
    ),
    "link": _words(
        r"of|in|for|to|from|with|at|on|into|via|through|during|among(?:st)?|where|when|who|whose"
        r"|which|within|inside|out of|only|just|alone|solely|(?:limit|restrict|filter)(?:ed)?"
        r"|focus(?:ing)?|consider(?:ing)?|also|too|as well|instead|rather|again|then|combined"
        r"|together|towards?|over(?= (?:the |all )?[a-z]{3})(?! "
        r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|average|budget))|by(?= "
        r"how)|around|regarding|concerning|when it comes to"
    ),
}
"""Filler, unless a pattern takes it up."""

ROLES = {
    # How sentences hang together
    "stop": _words(
        r"(?:and|but)(?= (?:also )?(?:is|are|what|how|does|do|which|who|predict|show|tell|give"
        r"|list|plot|find|explore)\b)|(?:and )?then(?= [a-z])"
    ),
    "and": _words(r"and|as well as|along with|&", "[和与]"),
    "but": _words(r"but"),
    "or": _words(r"or|nor", "或"),
    "either": _words(r"either|both"),
    "also": _words(r"also|too|as well|in addition|additionally|add"),
    "only": _words(
        r"only|just|alone|solely|nothing but|(?:limit|restrict|filter)(?:ed)?|focus(?:ing)?", "只"
    ),
    "those": _words(r"(?:of|among|for) (?:those|them|these)(?! (?:who|that|with|whose|in)\b)"),
    "same": _words(r"same(?: thing| again)?|redo|repeat|re ?run|refit|retrain|switch|change it"),
    "aside": _words(
        r"slides?|deck|boss|meeting|presentation|colleagues?|stakeholders?|board|homework|thesis"
    ),
    "all": _words(
        r"everywhere|"
        r"(?:across |over )?all|every(?:one|body|thing)(?: else)?|the (?:rest|others?)"
    ),
    # Filters
    "not": _words(
        r"not|non|never|neither|(?:did|do|does|have|has|had|is|are|were|was)n['’]?t", "不|没有"
    ),
    "no": _words(r"no"),
    "without": _words(
        r"without peeking at|"
        r"(?<!will )(?<!to )leav(?:e|ing)(?=(?: [\w,]+){1,6} out\b)|w/o"
        r"|without(?: using| looking at)?|exclud(?:e|es|ed|ing)|excl|ignor(?:e|ing)|drop(?:ping)?"
        r"|omit(?:ting)?|except|remov(?:e|ing)|skip(?:ping)?|leav(?:e|ing) out|filter(?:ing)? out"
        r"|(?:do not|don['’]?t|never|not) (?:use|using|include|including|count|counting)|outside"
        r"|keep out|(?:kept|left) out"
        r"|other than|apart from|aside from|besides|but not",
        "不要?使?用|排除",
    ),
    ">": _words(
        r"over|above|exceed(?:s|ed|ing)?|in excess of|beyond"
        r"|(?:greater|more|higher|larger|bigger|longer) than",
        "大于|>|＞",
    ),
    "<": _words(r"under|below|(?:less|fewer|lower|smaller|shorter) than", "小于|<|＜"),
    ">=": _words(
        r"(?:greater|more|higher) than or equal to|at least|no (?:less|fewer|lower) than"
        r"|a minimum of",
        ">=|≥",
    ),
    "<=": _words(
        r"(?:less|lower|fewer) than or equal to|at most|no (?:more|higher|greater|longer) than"
        r"|up to|within",
        "<=|≤",
    ),
    "==": _words(r"equals?(?: to)?|exactly", "==?|等于"),
    "!=": _words(r"not equal to", "!=|≠|<>"),
    "or_more": _words(
        r"(?:or|and) (?:more|above|over|higher|greater|up|older|later|after|longer|better)"
        r"|onwards?"
    ),
    "or_less": _words(r"(?:or|and) (?:less|fewer|below|under|lower|younger|earlier|before)"),
    "between": _words(r"between"),
    "until": _words(r"until|till|through|thru|up (?:to|until)(?: and including)?|as of"),
    "since": _words(r"since|starting(?: from| in)?|on or after"),
    "after": _words(r"after|later than"),
    "before": _words(r"before|prior to|earlier than|pre"),
    "blank": _words(r"missing|blank|empty|null|nan|unknown|not (?:set|recorded|filled in)"),
    "contains": _words(r"contain(?:s|ing)?|mention(?:s|ing)?|includ(?:es|ing) the word"),
    "yes_no": _words(r"yes|no|true|false"),
    "weekend": _words(r"weekends?"),
    "workday": _words(r"weekdays|working days|business days"),
    # Measures
    "count": _words(
        r"how many|(?:total )?(?:number|no\.?|num|count) of|counts?|headcount|volume|tally"
        r"|how often"
        r"|frequenc(?:y|ies)",
        "多少[行个条]|数量|#(?: of)?",
    ),
    "distinct": _words(r"distinct|unique|different"),
    "sum": _words(r"(?:grand |in )?totals?|sum(?:med)?(?: up)?|add(?:ed)? up", "总[和计]?|合计"),
    "much": _words(r"how much"),
    "mean": _words(r"means?|(?:on )?averages?|averaged|avg", "平均[值数]?|均值"),
    "median": _words(r"medians?|typical(?:ly)?", "中位数"),
    "std": _words(r"standard deviations?|std(?: ?dev)?|stdev|sd", "标准差"),
    "percentile": _words(r"percentiles?"),
    "max": _words(
        r"max(?:imum)?|highest|largest|biggest|greatest|longest|peak(?:ed)?|most|heaviest",
        "最[大高多]值?",
    ),
    "min": _words(r"min(?:imum)?|lowest|smallest|shortest|least|fewest|lightest", "最[小低少]值?"),
    "latest": _words(r"latest|most recent(?:ly)?|newest|last"),
    "earliest": _words(r"earliest|first"),
    "share": _words(
        r"shares?|percent(?:ages?)?|pct|proportions?|fractions?|portion|mix", "比例|占比|%"
    ),
    "rate": _words(r"rates?", "率"),
    "ratio": _words(r"ratio"),
    "weighted": _words(r"weight(?:ed|ing)"),
    "minus": _words(r"minus|net of", "(?<= )[-−](?= )"),
    "plus": _words(r"plus", r"\+"),
    "times": _words(r"times|multiplied by|x", r"[*×]"),
    "divided": _words(r"divided by", "[/÷]"),
    "gap": _words(r"difference|gap|time|duration|how long|lead time|turnaround"),
    "growth": _words(
        r"(?:by )?what percent(?:age)?(?= .*(?:grow|change|increase))|"
        r"growth(?: rates?)?|grow(?:s|n)?|grew|(?:%|percent(?:age)?|pct) (?:change|increase)",
        "增长率?",
    ),
    "change": _words(r"chang(?:e|es|ed)|increased?"),
    "on_previous": _words(
        rf"(?P<period>{_PERIODS}) (?:over|on|to) (?P=period)|[ymqw]o[ymqw]"
        rf"|(?:versus|vs\.?|against|compared (?:to|with)|on|from|over) the (?:same (?:{_PERIODS}) "
        r")?"
        rf"(?:(?:of the |in the )?(?:previous|prior) (?:{_PERIODS})|(?:a |the )?(?:{_PERIODS}) "
        rf"(?:earlier|before))|from (?:one )?(?P<each>{_PERIODS}) to (?:(?P=each)|the next)"
    ),
    "cumulative": _words(r"cumulative(?:ly)?|running (?:total|sum)|accumulated"),
    # Groups and order
    "by": _words(
        r"(?:(?:group(?:ed)?|broken down|broken out|split|segmented|sliced|aggregated) )?by|across"
        r"|according to|in terms of",
        "按",
    ),
    "per": _words(r"per"),
    "each": _words(r"each|every", "各个?|每个?|不同"),
    "breakdown": _words(r"break ?down|break(?= )|down(?= by)|split|group(?= )|tabulate"),
    "crosstab": _words(
        r"grid|"
        r"cross ?tab(?:le|s|ulat\w+)?|pivot(?: table)?|contingency table|matrix|heat ?map"
    ),
    "as_axis": _words(
        r"(?:as|in|on) (?:the )?(?:rows|columns)|down the side|(?:across|along) the top"
    ),
    "apart": _words(r"(?:each )?separately|individually|side by side|respectively"),
    "pairs": _words(r"pairs?|combinations?|combos?"),
    "period": _words(
        rf"(?:calendar )?(?:{_PERIODS})s?|hourly|daily|weekly|monthly|quarterly|yearly"
        r"|annual(?:ly)?",
        "[每按][天日周月年]",
    ),
    "part": _words(
        r"(?:hours?|times?) of (?:the )?day|days? of (?:the )?week|weekday|months? of (?:the )?year"
        r"|calendar months?|days? of (?:the )?month"
    ),
    "bands": _words(r"quartiles?|quintiles?|deciles?"),
    "which": _words(r"which|what", "哪[个些]?"),
    "top": _words(r"top|leading"),
    "bottom": _words(r"bottom"),
    "best": _words(r"best(?: performing)?|top performing|strongest"),
    "worst": _words(r"worst(?: performing)?|weakest"),
    "selling": _words(r"(?:best|top|worst) ?sell(?:ing|ers?)"),
    "common": _words(
        r"(?<=most )used|(?<=least )used|common(?:est|ly)?|frequent(?:ly)?|popular|often|busiest"
        r"|quietest",
        "最常见",
    ),
    "rank": _words(r"rank(?:s|ing|ed)?|sort(?:ed)?|order(?:ed)?(?= by)|league table"),
    "descending": _words(
        r"(?:in )?desc(?:ending)?(?: order)?"
        r"|(?:from )?(?:high|larg|bigg)(?:e|est)? to (?:low|small)"
        r"(?:est)?|(?:highest|largest|biggest|most) first|most to least"
    ),
    "ascending": _words(
        r"(?:in )?asc(?:ending)?(?: order)?|(?:from )?(?:low|small)(?:est)? to (?:high|larg|bigg)"
        r"(?:e|est)?|(?:lowest|smallest|fewest|least) first|least to most"
    ),
    "versus": _words(r"than|vs\.?|versus|against|compar(?:e|es|ed|ing|ison)(?: to| with)?", "比较"),
    "comparative": _words(r"higher|lower|more|less|bigger|smaller|larger|longer|shorter|greater"),
    # Exploring
    "explore": _words(
        r"explor\w+|eda|analy[sz]\w+|describe|summar\w+|(?:general |high level )?overview|profile"
        r"|(?:key |main )?(?:insights?|findings)|interesting|stands? out|patterns?|understand"
        r"|look(?: at| into| through)?|investigate|examine|inspect|notable|going on|dig into"
        r"|tell me (?:about|something)|learn|(?:descriptive |basic )?stat(?:istic)?s"
        rf"|in {_DATA}\??$"
        r"|(?:feel|sense) (?:for|of)",
        "探索性?|分析|概[览况]|描述",
    ),
    "missing": _words(
        r"(?:missing(?:ness)?|null|nan|empty|blank)(?: values?| data| cells)?|nulls|gaps", "缺失值?"
    ),
    "outliers": _words(
        r"outliers?|anomal\w+|abnormal\w*"
        r"|(?:unusual(?:ly)?|extreme|odd|weird|strange)(?: values?)?",
        "异常值?",
    ),
    "segments": _words(r"segment(?:s|ation)?|cluster\w*", "聚类"),
    "columns": _words(r"duplicate[sd]?|data quality|(?:how many|number of) (?:columns|variables)"),
    "distribution": _words(
        r"distribut\w+|histogram|spread(?: out)?|range|box ?plot|skew\w*", "分布"
    ),
    "relation": _words(
        r"relat(?:e|es|ed|ions?|ionships?)|correlat\w+|associat\w+|link(?:s|ed)?|connect(?:ed|ion)"
        r"|depend\w*|scatter ?(?:plot)?|tracks?"
        r"|(?:go|goes|move|moves) (?:together|with|hand in hand|along)|line up|tied"
        r"|(?:anything|something) to do",
        "关系|相关性?|有关",
    ),
    "differ": _words(
        r"differ(?:s|ent|ences?)?|var(?:y|ies|iation)|the same(?= (?:for|in|across))", "差异"
    ),
    "degree": _words(r"strong(?:est|ly)?|closely|significant(?:ly)?|statistically|main|key|well"),
    "trend": _words(
        r"trending (?:up|down)(?:wards?)?|"
        r"(?:over|through|across) (?:time|the (?:years|months))|trend\w*|time series|evol[uv]\w+",
        "趋势|随时间",
    ),
    "moving": _words(
        r"(?:chang|grow|ris|fall|increas|decreas|declin|improv)ing|risen|fallen|seasonal\w*"
        r"|(?:go|goes|going|gone) (?:up or down|up|down)|(?:de|in)creased|declined"
    ),
    # Predicting
    "predict": _words(
        r"tells?(?: us| me)? (?:whether|if)(?= an? )|guess|regress|"
        r"predict(?:s|ed|ing|ions?|ive|or)?|classif\w+|regression|regressor|model(?:s|l?ing)?"
        r"|(?:machine learning|ml) model|target(?: column| variable)?(?= is|:)"
        r"|(?:can (?:we|you|i) )?(?:tell|guess)(?: whether| if|(?= from .* (?:whether|if) ))"
        r"|(?:most |more )?likely|likelihood|probability|(?:most )?at risk",
        "预测|分类|建模|模型",
    ),
    "drives": _words(
        r"(?:driv(?:e|es|ers?|ing)|determines?|explains?|influences?|affects?|predictors"
        r"|matters?(?: most)?|contributes? to)"
    ),
    "using": _words(
        r"using|use|based on|given|as a function of|from|with|on the basis of|features?(?= ?:)"
        r"|inputs?|predictors",
        "基于|根据",
    ),
    "keep": _words(r"keep(?:ing)?|includ(?:e|ing)|put back|bring back"),
    "metric": re.compile(
        rf"(?i)(?<![a-z0-9])(?:{'|'.join(each.spellings for each in METRICS.values())})(?![a-z0-9])"
    ),
    "judged": _words(
        r"(?:judg|scor|rank|evaluat|measur|assess|optimi[sz]|maximi[sz]|minimi[sz])(?:e|ed|ing)?"
        r"|metric|aim(?:ing)?|goal|target(?:ing)?|reach(?:ing)?|matters? most"
    ),
    "validation": _words(
        r"split(?:s|ting)?(?: by)?|hold(?:ing)? ?out|held out|(?:cross )?validat\w+"
        r"|test(?:ing|ed)?(?: set)?"
        r"|train(?:ing)? ?(?:/|and)? ?test"
    ),
    "random": _words(r"random(?:ly)?"),
    "temporal": _words(
        r"temporal(?:ly)?|chronological(?:ly)?|time (?:based|ordered|series)|out of time"
    ),
    "grouped": _words(r"group(?:ed|ing)?(?: by)?"),
    "new": _words(r"new|unseen"),
    "positive": _words(r"positive(?: class| label)?"),
    "routine": _words(
        r"as (?:accurately|well) as (?:possible|you can)|accurate(?:ly)?|good|robust|reliable"
        r"|(?:feature |variable )?importances?|(?:most )?important|evaluat\w+|performance|performs"
        r"|baselines?|(?:several|different|a few|multiple) (?:models|algorithms)|save|interpret\w*"
        r"|explain|(?:on )?(?:a |the )?(?:hold ?out|held out|test)(?: set| data)|cross validat\w+"
        r"|(?:without|avoid(?:ing)?|(?:check|watch)(?: out)? for) (?:overfitting|(?:data "
        r")?leak\w*)",
        r"符合\s*PCS\s*(?:标准|原则)|(?:并)?(?:评估|解释)",
    ),
    "fill": _words(r"fill(?:ing)?(?: in)?|imput\w+"),
    "will": _words(r"will|going to"),
    # What no analysis does
    "forecast": _words(
        r"forecast\w*|next|future|tomorrow|upcoming|ahead|project(?:ed|ions?)|extrapolate", "未来"
    ),
    "cause": _words(
        r"caus\w+|effects?|affect\w*|impacts?|influenc\w+|leads? to|because|due to|why|reasons?"
        r"|what if|would|should(?! be predicted)",
        "影响|导致|为什么",
    ),
    "join": _words(r"join|merg(?:e|ing)"),
}

IMPLIED = {
    _words(r"oldest"): ("max", "age"),
    _words(r"youngest"): ("min", "age"),
    _words(r"older than"): ("age", ">"),
    _words(r"younger than"): ("age", "<"),
    _words(r"how old"): ("age",),
    _words(r"most expensive|priciest|dearest"): ("max", "price"),
    _words(r"cheapest|least expensive"): ("min", "price"),
    _words(r"cheaper than"): ("price", "<"),
    _words(r"more expensive than"): ("price", ">"),
    _words(r"(?:sells?|sold|go|goes|went) for"): ("sale price",),
    _words(r"(?<=much )money"): ("revenue",),
    _words(r"sign(?:ed|ing|s)? ups?"): ("signup",),
    _words(r"(?:lowest|low) priced"): ("min", "price"),
    _words(r"(?:highest|high) priced"): ("max", "price"),
    _words(r"hottest|warmest"): ("max", "temperature"),
    _words(r"coldest"): ("min", "temperature"),
    _words(r"most profitable"): ("max", "profit"),
    _words(r"least profitable"): ("min", "profit"),
}
"""Words that stand for a role and a column."""
