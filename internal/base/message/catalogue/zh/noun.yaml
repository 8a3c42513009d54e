noun.chart: '图表'
noun.report: '报表'
noun.section: '栏目'
