"""The grammars behind support.prose. Options are parted by |, and {slot} names another entry.

No two fixed stretches are long, so that works do not overlap by chance.
"""

ENGLISH = {
    "person": "Margaret|Thomas|Mr. Hartley|Eleanor|Mrs. Dawson|Henry",
    "place": "in London|near Bristol|in Norwich",
    "who": "he|she|they|we|the {role}|the {role}|the {trait} {role}|the {trait} {role}|our {role}",
    "role": "clerk|widow|carter|doctor|tenant|baker|cousin|porter|nurse|farmer|lodger|tailor"
    "|teacher|sailor|neighbour|driver|gardener|printer|cook|stranger",
    "trait": "old|young|tired|tall|silent|patient|anxious|cheerful|stubborn|shy|proud|gentle",
    "did": "carried|mended|sold|found|hid|painted|counted|dropped|borrowed|washed|opened|moved"
    "|weighed|wrapped|examined|forgot|bought|lifted|fetched|kept|noticed|polished|lost|packed",
    "what": "the {thing}|the {sort} {thing}|a {sort} {thing}|his {sort} {thing}|her {thing}",
    "sort": "heavy|broken|narrow|green|damp|small|dusty|cheap|wooden|plain|crooked|yellow|battered"
    "|splendid|curious|new",
    "thing": "basket|lantern|kettle|letter|chair|ladder|coat|clock|bucket|map|trunk|bottle|mirror"
    "|blanket|saddle|drawer|parcel|candle|barrel|ledger|spoon|curtain|hammer|bench",
    "where": "by the {spot}|behind the {spot}|near the {spot}|outside the {spot}|at the {spot}",
    "spot": "mill|bridge|church|stable|harbour|school|market|orchard|station|inn|gate|well|barn",
    "how": "slowly|again|quietly|twice|gladly|early|carefully|yesterday|alone|hastily|afterwards",
    "does": "{who} {did} {what}|{who} {did} {what} {how}|{who} {did} {what} {where}",
    "styles": (
        "{does}.|{does}.|Then {does}.|{does} and {did} {what}.|But {does}.|The {thing} was {sort}.",
        "Although {does}, {does}; for {does}.|{does}, whereupon the {role}, who had been {trait}, "
        "{did} {what}.|Whilst {does}, {does}, which rendered the {role} exceedingly {trait}."
        "|{does}; nevertheless, {does}, upon which {does}.",
        "Well, {does}, you know!|“{does},” said the {role}.|So {does}—really!"
        "|{does}, right?|I guess {does}.|Oh, and {does}…",
    ),
}
GERMAN = {
    "person": "Heinrich|Charlotte|Herr Brandt|Frau Lehmann|Wilhelm|Johanna",
    "place": "in Berlin|bei Leipzig|in Hamburg",
    "who": "er|sie|man|der {role}|der {role}|der {trait} {role}|der {trait} {role}|unser {role}",
    "role": "Schreiber|Kutscher|Arzt|Mieter|Nachbar|Lehrer|Wirt|Gärtner|Knecht|Vetter|Händler"
    "|Pfarrer|Förster|Diener|Schüler|Maler|Bote|Onkel",
    "trait": "alte|junge|müde|große|stille|geduldige|ängstliche|heitere|stolze|scheue|strenge",
    "did": "trug|flickte|verkaufte|fand|versteckte|bemalte|prüfte|holte|wusch|öffnete|wog|vergaß"
    "|kaufte|hob|behielt|bemerkte|putzte|verlor|suchte|brachte|nahm|zeigte",
    "what": "den {thing}|den {sort} {thing}|einen {sort} {thing}|seinen {sort} {thing}",
    "sort": "schweren|schmalen|grünen|feuchten|kleinen|staubigen|billigen|hölzernen|krummen|gelben"
    "|neuen|schönen|seltsamen|weißen",
    "thing": "Korb|Kessel|Brief|Stuhl|Mantel|Eimer|Spiegel|Sattel|Löffel|Vorhang|Hammer|Schlüssel"
    "|Tisch|Krug|Hut|Teller|Schirm|Kasten|Teppich|Leuchter",
    "where": "bei der {spot}|hinter der {spot}|vor der {spot}|an der {spot}|neben der {spot}",
    "spot": "Mühle|Brücke|Kirche|Schule|Scheune|Mauer|Treppe|Tür|Hütte|Wiese|Kapelle|Straße",
    "how": "langsam|wieder|leise|zweimal|gern|früh|sorgfältig|gestern|allein|hastig|später",
    "rest": "{what}|{how} {what}|{what} {where}",
    "does": "{who} {did} {rest}",
    "styles": (
        "{does}.|{does}.|Dann {did} {who} {rest}.|{does} und {did} {what}.|Aber {does}.",
        "Obgleich {who} {rest} {did}, {did} {who} {rest}; denn {does}.|{does}, worauf der {role}, "
        "welcher {what} {did}, {rest} {did}.|{does}; indessen {did} {who} {rest}, da {who} {rest} "
        "{did}.",
        "Na, {does}, weißt du!|»{does}«, sagte der {role}.|Also {does} – wirklich!"
        "|Warum {did} {who} denn bloß {what}?|Ich glaube ja, {does}.|Ach, und {does} …",
    ),
}
FRENCH = {
    "person": "Pierre|Madeleine|M. Durand|Mme Lambert|Julien|Cécile",
    "place": "à Paris|près de Rouen|à Lyon",
    "who": "chacun|celui-ci|le {role}|le {role}|le {trait} {role}|le {trait} {role}|notre {role}",
    "role": "commis|cocher|médecin|locataire|voisin|maître|jardinier|cousin|marchand|curé|portier"
    "|fermier|tailleur|marin|notaire|boulanger|peintre|soldat",
    "trait": "vieux|jeune|grand|petit|pauvre|brave|gros|bon|gentil|nouveau",
    "did": "porta|répara|vendit|trouva|cacha|peignit|examina|lava|ouvrit|pesa|oublia|acheta"
    "|souleva|garda|remarqua|frotta|perdit|chercha|apporta|prit|montra|déplaça",
    "what": "le {thing}|le {thing} {sort}|un {thing} {sort}|son {thing} {sort}|ce {thing}",
    "sort": "lourd|étroit|vert|humide|poudreux|cassé|jaune|neuf|étrange|blanc|usé|superbe|léger",
    "thing": "panier|chaudron|billet|fauteuil|manteau|seau|miroir|rideau|marteau|coffre|chapeau"
    "|tapis|flambeau|paquet|tonneau|registre|tiroir|banc|verre|parapluie",
    "where": "près de la {spot}|derrière la {spot}|devant la {spot}|dans la {spot}|à la {spot}",
    "spot": "ferme|grange|gare|cour|chapelle|rivière|fontaine|mairie|boutique|forêt|cave|rue",
    "how": "lentement|encore|doucement|volontiers|aussitôt|soigneusement|ensuite|enfin|vite",
    "does": "{who} {did} {what}|{who} {did} {how} {what}|{who} {did} {what} {where}",
    "styles": (
        "{does}.|{does}.|Puis {does}.|{does} et {did} {what}.|Mais {does}.|Il {did} {what}.",
        "Tandis que {does}, {does} ; car {does}.|{does}, après quoi le {role}, qui {did} {what}, "
        "{did} {what}.|{does} ; néanmoins, {does}, de sorte que {does}.",
        "Eh bien, {does}, tu sais !|« {does} », dit le {role}.|Alors {does} — vraiment !"
        "|{does}, non ?|Je crois que {does}.|Ah, et {does}…",
    ),
}
CHINESE = {
    "person": "王志明|李秀兰|陈先生|张建国|老赵|刘太太",
    "place": "在北京|在上海|在杭州",
    "who": "他|她|他们|我们|{role}|{role}|那个{role}|{trait}的{role}|{trait}的{role}",
    "role": "伙计|车夫|医生|房客|邻居|教员|掌柜|木匠|裁缝|船夫|学生|厨子|商人|农夫|客人|表哥|工人",
    "trait": "年老|年轻|疲倦|高大|沉默|耐心|着急|快活|固执|害羞|骄傲|和气",
    "did": "搬走|修好|卖掉|找到|藏起|放下|借来|洗净"
    "|打开|包好|忘记|买下|举起|取回|留下|看见|擦亮|丢掉",
    "what": "{thing}|{sort}的{thing}|一个{sort}的{thing}|那些{thing}|自己的{thing}",
    "sort": "沉重|破旧|狭小|碧绿|潮湿|便宜|结实|难看|崭新|古怪|干净|漂亮|粗糙",
    "thing": "篮子|灯笼|水壶|信封|椅子|梯子|木桶|箱子|瓶子|镜子|包袱|抽屉|账本|茶杯|帽子|算盘|枕头",
    "where": "在{spot}旁边|在{spot}后面|在{spot}门口|在{spot}附近|在{spot}里",
    "spot": "磨坊|祠堂|学校|市场|果园|车站|客栈|仓库|院子|厨房|茶馆|药铺",
    "how": "慢慢地|又|悄悄地|早早|小心地|昨天|独自|匆匆|后来|终于|忽然",
    "does": "{who}{did}了{what}|{who}{how}{did}了{what}|{who}{where}{did}了{what}",
    "styles": (
        "{does}。|{does}。|接着{does}。|{does}，就走了。|可是{does}。|{thing}很{sort}。",
        "虽然{does}，然而{does}；因为{does}。|{does}，于是{who}便{did}{what}，颇为{trait}。"
        "|倘若{does}，则{role}亦未必{trait}；况且{does}，而{does}。",
        "哎，{does}呀！|“{does}吧？”{role}说。|反正{does}——真的！|这{thing}不是挺{sort}吗？"
        "|我觉得{does}呢。|对啦，{does}……",
    ),
}
GRAMMARS = {"en": ENGLISH, "de": GERMAN, "fr": FRENCH, "zh": CHINESE}
