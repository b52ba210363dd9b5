"""The words that mean the same in any table. A word may have several roles.

An analysis may have words of its own besides, which it marks itself: see `Sentence.mark`.
"""

import re

from nbpilot_protocols.goals import METRICS


def phrases(english: str, chinese: str = "") -> re.Pattern[str]:
    """A space also stands for a hyphen."""
    pattern = rf"(?<![a-z0-9])(?:{english.replace(' ', '[ -]')})(?![a-z0-9])"
    return re.compile(f"{pattern}|{chinese}" if chinese else pattern, re.IGNORECASE)


PERIODS = "hour|day|week|month|quarter|year"
_DATA = r"(?:the |this |my |our )?(?:data(?: ?sets?)?|table|file)"

SOFT = {
    "filler": phrases(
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
    "request": phrases(
        r"show|display|give|tell|find|see|check|plot|chart|graph|draw|visuali[sz]e|calculate"
        r"|compute|report|identify|list|pull(?: up)?|fetch|print|provide|work out|figure out|name"
        r"|select|pick|choose|produce|prepare|return(?= (?:the|all|me))|output|extract|determine"
        r"|try|run|perform|build|create|train|fit|develop|estimate|detect|flag|spot",
        "构建|建立",
    ),
    "verb": phrases(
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
    "link": phrases(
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
    "stop": phrases(
        r"(?:and|but)(?= (?:also )?(?:is|are|what|how|does|do|which|who|predict|show|tell|give"
        r"|list|plot|find|explore)\b)|(?:and )?then(?= [a-z])"
    ),
    "and": phrases(r"and|as well as|along with|&", "[和与]"),
    "but": phrases(r"but"),
    "or": phrases(r"or|nor", "或"),
    "either": phrases(r"either|both"),
    "also": phrases(r"also|too|as well|in addition|additionally|add"),
    "only": phrases(
        r"only|just|alone|solely|nothing but|(?:limit|restrict|filter)(?:ed)?|focus(?:ing)?", "只"
    ),
    "those": phrases(r"(?:of|among|for) (?:those|them|these)(?! (?:who|that|with|whose|in)\b)"),
    "same": phrases(r"same(?: thing| again)?|redo|repeat|re ?run|refit|retrain|switch|change it"),
    "aside": phrases(
        r"slides?|deck|boss|meeting|presentation|colleagues?|stakeholders?|board|homework|thesis"
    ),
    "all": phrases(
        r"everywhere|"
        r"(?:across |over )?all|every(?:one|body|thing)(?: else)?|the (?:rest|others?)"
    ),
    # Filters
    "not": phrases(
        r"not|non|never|neither|(?:did|do|does|have|has|had|is|are|were|was)n['’]?t", "不|没有"
    ),
    "no": phrases(r"no"),
    "without": phrases(
        r"without peeking at|"
        r"(?<!will )(?<!to )leav(?:e|ing)(?=(?: [\w,]+){1,6} out\b)|w/o"
        r"|without(?: using| looking at)?|exclud(?:e|es|ed|ing)|excl|ignor(?:e|ing)|drop(?:ping)?"
        r"|omit(?:ting)?|except|remov(?:e|ing)|skip(?:ping)?|leav(?:e|ing) out|filter(?:ing)? out"
        r"|(?:do not|don['’]?t|never|not) (?:use|using|include|including|count|counting)|outside"
        r"|keep out|(?:kept|left) out"
        r"|other than|apart from|aside from|besides|but not",
        "不要?使?用|排除",
    ),
    ">": phrases(
        r"over|above|exceed(?:s|ed|ing)?|in excess of|beyond"
        r"|(?:greater|more|higher|larger|bigger|longer) than",
        "大于|>|＞",
    ),
    "<": phrases(r"under|below|(?:less|fewer|lower|smaller|shorter) than", "小于|<|＜"),
    ">=": phrases(
        r"(?:greater|more|higher) than or equal to|at least|no (?:less|fewer|lower) than"
        r"|a minimum of",
        ">=|≥",
    ),
    "<=": phrases(
        r"(?:less|lower|fewer) than or equal to|at most|no (?:more|higher|greater|longer) than"
        r"|up to|within",
        "<=|≤",
    ),
    "==": phrases(r"equals?(?: to)?|exactly", "==?|等于"),
    "!=": phrases(r"not equal to", "!=|≠|<>"),
    "or_more": phrases(
        r"(?:or|and) (?:more|above|over|higher|greater|up|older|later|after|longer|better)"
        r"|onwards?"
    ),
    "or_less": phrases(r"(?:or|and) (?:less|fewer|below|under|lower|younger|earlier|before)"),
    "between": phrases(r"between"),
    "until": phrases(r"until|till|through|thru|up (?:to|until)(?: and including)?|as of"),
    "since": phrases(r"since|starting(?: from| in)?|on or after"),
    "after": phrases(r"after|later than"),
    "before": phrases(r"before|prior to|earlier than|pre"),
    "blank": phrases(r"missing|blank|empty|null|nan|unknown|not (?:set|recorded|filled in)"),
    "contains": phrases(r"contain(?:s|ing)?|mention(?:s|ing)?|includ(?:es|ing) the word"),
    "yes_no": phrases(r"yes|no|true|false"),
    "weekend": phrases(r"weekends?"),
    "workday": phrases(r"weekdays|working days|business days"),
    # Measures
    "count": phrases(
        r"how many|(?:total )?(?:number|no\.?|num|count) of|counts?|headcount|volume|tally"
        r"|how often"
        r"|frequenc(?:y|ies)",
        "多少[行个条]|数量|#(?: of)?",
    ),
    "distinct": phrases(r"distinct|unique|different"),
    "sum": phrases(r"(?:grand |in )?totals?|sum(?:med)?(?: up)?|add(?:ed)? up", "总[和计]?|合计"),
    "much": phrases(r"how much"),
    "mean": phrases(r"means?|(?:on )?averages?|averaged|avg", "平均[值数]?|均值"),
    "median": phrases(r"medians?|typical(?:ly)?", "中位数"),
    "std": phrases(r"standard deviations?|std(?: ?dev)?|stdev|sd", "标准差"),
    "percentile": phrases(r"percentiles?"),
    "max": phrases(
        r"max(?:imum)?|highest|largest|biggest|greatest|longest|peak(?:ed)?|most|heaviest",
        "最[大高多]值?",
    ),
    "min": phrases(r"min(?:imum)?|lowest|smallest|shortest|least|fewest|lightest", "最[小低少]值?"),
    "latest": phrases(r"latest|most recent(?:ly)?|newest|last"),
    "earliest": phrases(r"earliest|first"),
    "share": phrases(
        r"shares?|percent(?:ages?)?|pct|proportions?|fractions?|portion|mix", "比例|占比|%"
    ),
    "rate": phrases(r"rates?", "率"),
    "ratio": phrases(r"ratio"),
    "weighted": phrases(r"weight(?:ed|ing)"),
    "minus": phrases(r"minus|net of", "(?<= )[-−](?= )"),
    "plus": phrases(r"plus", r"\+"),
    "times": phrases(r"times|multiplied by|x", r"[*×]"),
    "divided": phrases(r"divided by", "[/÷]"),
    "gap": phrases(r"difference|gap|time|duration|how long|lead time|turnaround"),
    "growth": phrases(
        r"(?:by )?what percent(?:age)?(?= .*(?:grow|change|increase))|"
        r"growth(?: rates?)?|grow(?:s|n)?|grew|(?:%|percent(?:age)?|pct) (?:change|increase)",
        "增长率?",
    ),
    "change": phrases(r"chang(?:e|es|ed)|increased?"),
    "on_previous": phrases(
        rf"(?P<period>{PERIODS}) (?:over|on|to) (?P=period)|[ymqw]o[ymqw]"
        rf"|(?:versus|vs\.?|against|compared (?:to|with)|on|from|over) the (?:same (?:{PERIODS}) "
        r")?"
        rf"(?:(?:of the |in the )?(?:previous|prior) (?:{PERIODS})|(?:a |the )?(?:{PERIODS}) "
        rf"(?:earlier|before))|from (?:one )?(?P<each>{PERIODS}) to (?:(?P=each)|the next)"
    ),
    "cumulative": phrases(r"cumulative(?:ly)?|running (?:total|sum)|accumulated"),
    # Groups and order
    "by": phrases(
        r"(?:(?:group(?:ed)?|broken down|broken out|split|segmented|sliced|aggregated) )?by|across"
        r"|according to|in terms of",
        "按",
    ),
    "per": phrases(r"per"),
    "each": phrases(r"each|every", "各个?|每个?|不同"),
    "breakdown": phrases(r"break ?down|break(?= )|down(?= by)|split|group(?= )|tabulate"),
    "crosstab": phrases(
        r"grid|"
        r"cross ?tab(?:le|s|ulat\w+)?|pivot(?: table)?|contingency table|matrix|heat ?map"
    ),
    "as_axis": phrases(
        r"(?:as|in|on) (?:the )?(?:rows|columns)|down the side|(?:across|along) the top"
    ),
    "apart": phrases(r"(?:each )?separately|individually|side by side|respectively"),
    "pairs": phrases(r"pairs?|combinations?|combos?"),
    "period": phrases(
        rf"(?:calendar )?(?:{PERIODS})s?|hourly|daily|weekly|monthly|quarterly|yearly"
        r"|annual(?:ly)?",
        "[每按][天日周月年]",
    ),
    "part": phrases(
        r"(?:hours?|times?) of (?:the )?day|days? of (?:the )?week|weekday|months? of (?:the )?year"
        r"|calendar months?|days? of (?:the )?month"
    ),
    "bands": phrases(r"quartiles?|quintiles?|deciles?"),
    "which": phrases(r"which|what", "哪[个些]?"),
    "top": phrases(r"top|leading"),
    "bottom": phrases(r"bottom"),
    "best": phrases(r"best(?: performing)?|top performing|strongest"),
    "worst": phrases(r"worst(?: performing)?|weakest"),
    "selling": phrases(r"(?:best|top|worst) ?sell(?:ing|ers?)"),
    "common": phrases(
        r"(?<=most )used|(?<=least )used|common(?:est|ly)?|frequent(?:ly)?|popular|often|busiest"
        r"|quietest",
        "最常见",
    ),
    "rank": phrases(r"rank(?:s|ing|ed)?|sort(?:ed)?|order(?:ed)?(?= by)|league table"),
    "descending": phrases(
        r"(?:in )?desc(?:ending)?(?: order)?"
        r"|(?:from )?(?:high|larg|bigg)(?:e|est)? to (?:low|small)"
        r"(?:est)?|(?:highest|largest|biggest|most) first|most to least"
    ),
    "ascending": phrases(
        r"(?:in )?asc(?:ending)?(?: order)?|(?:from )?(?:low|small)(?:est)? to (?:high|larg|bigg)"
        r"(?:e|est)?|(?:lowest|smallest|fewest|least) first|least to most"
    ),
    "versus": phrases(
        r"than|vs\.?|versus|against|compar(?:e|es|ed|ing|ison)(?: to| with)?", "比较"
    ),
    "comparative": phrases(r"higher|lower|more|less|bigger|smaller|larger|longer|shorter|greater"),
    # Exploring
    "explore": phrases(
        r"explor\w+|eda|analy[sz]\w+|describe|summar\w+|(?:general |high level )?overview|profile"
        r"|(?:key |main )?(?:insights?|findings)|interesting|stands? out|patterns?|understand"
        r"|look(?: at| into| through)?|investigate|examine|inspect|notable|going on|dig into"
        r"|tell me (?:about|something)|learn|(?:descriptive |basic )?stat(?:istic)?s"
        rf"|in {_DATA}\??$"
        r"|(?:feel|sense) (?:for|of)",
        "探索性?|分析|概[览况]|描述",
    ),
    "missing": phrases(
        r"(?:missing(?:ness)?|null|nan|empty|blank)(?: values?| data| cells)?|nulls|gaps", "缺失值?"
    ),
    "outliers": phrases(
        r"outliers?|anomal\w+|abnormal\w*"
        r"|(?:unusual(?:ly)?|extreme|odd|weird|strange)(?: values?)?",
        "异常值?",
    ),
    "segments": phrases(r"segment(?:s|ation)?|cluster\w*", "聚类"),
    "columns": phrases(r"duplicate[sd]?|data quality|(?:how many|number of) (?:columns|variables)"),
    "distribution": phrases(
        r"distribut\w+|histogram|spread(?: out)?|range|box ?plot|skew\w*", "分布"
    ),
    "relation": phrases(
        r"relat(?:e|es|ed|ions?|ionships?)|correlat\w+|associat\w+|link(?:s|ed)?|connect(?:ed|ion)"
        r"|depend\w*|scatter ?(?:plot)?|tracks?"
        r"|(?:go|goes|move|moves) (?:together|with|hand in hand|along)|line up|tied"
        r"|(?:anything|something) to do",
        "关系|相关性?|有关",
    ),
    "differ": phrases(
        r"differ(?:s|ent|ences?)?|var(?:y|ies|iation)|the same(?= (?:for|in|across))", "差异"
    ),
    "degree": phrases(r"strong(?:est|ly)?|closely|significant(?:ly)?|statistically|main|key|well"),
    "trend": phrases(
        r"trending (?:up|down)(?:wards?)?|"
        r"(?:over|through|across) (?:time|the (?:years|months))|trend\w*|time series|evol[uv]\w+",
        "趋势|随时间",
    ),
    "moving": phrases(
        r"(?:chang|grow|ris|fall|increas|decreas|declin|improv)ing|risen|fallen|seasonal\w*"
        r"|(?:go|goes|going|gone) (?:up or down|up|down)|(?:de|in)creased|declined"
    ),
    # Predicting
    "predict": phrases(
        r"tells?(?: us| me)? (?:whether|if)(?= an? )|guess|regress|"
        r"predict(?:s|ed|ing|ions?|ive|or)?|classif\w+|regression|regressor|model(?:s|l?ing)?"
        r"|(?:machine learning|ml) model|target(?: column| variable)?(?= is|:)"
        r"|(?:can (?:we|you|i) )?(?:tell|guess)(?: whether| if|(?= from .* (?:whether|if) ))"
        r"|(?:most |more )?likely|likelihood|probability|(?:most )?at risk",
        "预测|分类|建模|模型",
    ),
    "drives": phrases(
        r"(?:driv(?:e|es|ers?|ing)|determines?|explains?|influences?|affects?|predictors"
        r"|matters?(?: most)?|contributes? to)"
    ),
    "using": phrases(
        r"using|use|based on|given|as a function of|from|with|on the basis of|features?(?= ?:)"
        r"|inputs?|predictors",
        "基于|根据",
    ),
    "keep": phrases(r"keep(?:ing)?|includ(?:e|ing)|put back|bring back"),
    "metric": re.compile(
        rf"(?i)(?<![a-z0-9])(?:{'|'.join(each.spellings for each in METRICS.values())})(?![a-z0-9])"
    ),
    "judged": phrases(
        r"(?:judg|scor|rank|evaluat|measur|assess|optimi[sz]|maximi[sz]|minimi[sz])(?:e|ed|ing)?"
        r"|metric|aim(?:ing)?|goal|target(?:ing)?|reach(?:ing)?|matters? most"
    ),
    "validation": phrases(
        r"split(?:s|ting)?(?: by)?|hold(?:ing)? ?out|held out|(?:cross )?validat\w+"
        r"|test(?:ing|ed)?(?: set)?"
        r"|train(?:ing)? ?(?:/|and)? ?test"
    ),
    "random": phrases(r"random(?:ly)?"),
    "temporal": phrases(
        r"temporal(?:ly)?|chronological(?:ly)?|time (?:based|ordered|series)|out of time"
    ),
    "grouped": phrases(r"group(?:ed|ing)?(?: by)?"),
    "new": phrases(r"new|unseen"),
    "positive": phrases(r"positive(?: class| label)?"),
    "routine": phrases(
        r"as (?:accurately|well) as (?:possible|you can)|accurate(?:ly)?|good|robust|reliable"
        r"|(?:feature |variable )?importances?|(?:most )?important|evaluat\w+|performance|performs"
        r"|baselines?|(?:several|different|a few|multiple) (?:models|algorithms)|save|interpret\w*"
        r"|explain|(?:on )?(?:a |the )?(?:hold ?out|held out|test)(?: set| data)|cross validat\w+"
        r"|(?:without|avoid(?:ing)?|(?:check|watch)(?: out)? for) (?:overfitting|(?:data "
        r")?leak\w*)",
        r"符合\s*PCS\s*(?:标准|原则)|(?:并)?(?:评估|解释)",
    ),
    "fill": phrases(r"fill(?:ing)?(?: in)?|imput\w+"),
    "will": phrases(r"will|going to"),
    # Of what is to come, and of causes
    "forecast": phrases(
        r"forecast\w*|next|future|tomorrow|upcoming|ahead|project(?:ed|ions?)|extrapolate", "未来"
    ),
    "cause": phrases(
        r"caus\w+|effects?|affect\w*|impacts?|influenc\w+|leads? to|because|due to|why|reasons?"
        r"|what if|would|should(?! be predicted)",
        "影响|导致|为什么",
    ),
    "join": phrases(r"join|merg(?:e|ing)"),
}

IMPLIED = {
    phrases(r"oldest"): ("max", "age"),
    phrases(r"youngest"): ("min", "age"),
    phrases(r"older than"): ("age", ">"),
    phrases(r"younger than"): ("age", "<"),
    phrases(r"how old"): ("age",),
    phrases(r"most expensive|priciest|dearest"): ("max", "price"),
    phrases(r"cheapest|least expensive"): ("min", "price"),
    phrases(r"cheaper than"): ("price", "<"),
    phrases(r"more expensive than"): ("price", ">"),
    phrases(r"(?:sells?|sold|go|goes|went) for"): ("sale price",),
    phrases(r"(?<=much )money"): ("revenue",),
    phrases(r"sign(?:ed|ing|s)? ups?"): ("signup",),
    phrases(r"(?:lowest|low) priced"): ("min", "price"),
    phrases(r"(?:highest|high) priced"): ("max", "price"),
    phrases(r"hottest|warmest"): ("max", "temperature"),
    phrases(r"coldest"): ("min", "temperature"),
    phrases(r"most profitable"): ("max", "profit"),
    phrases(r"least profitable"): ("min", "profit"),
}
"""Words that stand for a role and a column."""
