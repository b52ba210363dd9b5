# % if not_numbers is not none
numbers = list(data.select_dtypes("number").columns.drop(slot[not_numbers]))
# % elif numbers
numbers = slot[numbers]
# % endif
# % if categories
categories = slot[categories]
# % endif
