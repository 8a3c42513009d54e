"show this help": "显示此帮助"
