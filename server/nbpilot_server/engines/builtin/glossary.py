"""The column that a Chinese problem means to predict, in a table with English names."""

from nbpilot_server.language.words import stem_set
from nbpilot_server.table import Table

# In brackets, words that may stand beside it in a name.
_ENGLISH = {
    "价格 售价 销售价格": "price (sale)",
    "房价 房屋价格": "price (sale house home)",
    "车价": "price (sale car)",
    "股价": "price (stock share)",
    "票价": "fare",
    "租金 房租": "rent",
    "销售额 销量": "sales",
    "收入 营收": "income revenue",
    "工资 薪资 薪水": "salary wage",
    "利润": "profit",
    "成本 费用": "cost charges",
    "需求 需求量": "demand",
    "年龄": "age",
    "体重 重量": "weight",
    "温度 气温": "temperature temp",
    "评分": "rating score",
    "质量 品质": "quality",
    "流失 客户流失 用户流失": "churn churned",
    "离职 员工离职": "attrition",
    "违约 贷款违约": "default",
    "欺诈": "fraud",
    "生存 存活 幸存": "survived",
}


def column_for(phrase: str, table: Table) -> str | None:
    """Only if all of the phrase is known, and just one column is called so."""
    english = next((words for known, words in _ENGLISH.items() if phrase in known.split()), "")
    noun, _, beside = english.removesuffix(")").partition(" (")
    found = [name for name in table.columns if stem_set(name) & stem_set(noun)]
    is_only_that = len(found) == 1 and stem_set(found[0]) <= stem_set(f"{noun} {beside} is")
    return found[0] if is_only_that else None
