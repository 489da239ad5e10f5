BEGIN TRANSACTION;
CREATE TABLE api_keys (
    id TEXT NOT NULL PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    tenant TEXT,
    created_at DOUBLE PRECISION NOT NULL,
    revoked_at DOUBLE PRECISION
);
INSERT INTO "api_keys" VALUES('key_0663eb07dbb13ed7fa18ea4e','19e472966df323487f512ba8edff0aeda08ce4fd4c02d2df4331c31ed3c35ed5',NULL,1798710960.5666277,NULL);
INSERT INTO "api_keys" VALUES('key_0663eb07e0c4bf8221b4f454','de1a6c61c2f5ddd95b61ab5009d2b85c3bbc61f09beaa316147092764226ddd7','acme',1798710960.8993063,NULL);
INSERT INTO "api_keys" VALUES('key_0663eb07e5bb4dbf2b4208c4','f942d0a0f266ede02eab744432d295608c465cc0663da615fe09b109e3789a62','acme',1798710961.2245598,1798710961.5503728);
CREATE TABLE connections (
    name TEXT NOT NULL PRIMARY KEY,
    resume_at DOUBLE PRECISION NOT NULL DEFAULT 0,
    unknowns INTEGER NOT NULL DEFAULT 0,
    held_since DOUBLE PRECISION,
    held_code TEXT,
    probe TEXT,
    probed_at DOUBLE PRECISION NOT NULL DEFAULT 0,
    starts TEXT NOT NULL DEFAULT '[]',
    credentials TEXT
);
INSERT INTO "connections" VALUES('slack/acme',1798710964.6948378,0,NULL,NULL,NULL,0.0,'[]',NULL);
INSERT INTO "connections" VALUES('slack/globex',0.0,0,NULL,NULL,NULL,0.0,'[]',NULL);
INSERT INTO "connections" VALUES('slack/initech',0.0,0,1798710967.8086982,'token_revoked',NULL,1798710967.8086982,'[]',NULL);
INSERT INTO "connections" VALUES('slack/umbrella',1798714567.8490608,0,NULL,NULL,NULL,0.0,'[]',NULL);
INSERT INTO "connections" VALUES('hq',0.0,2,NULL,NULL,NULL,0.0,'[[1798710963, 1], [1798710965, 1], [1798710966, 1], [1798710968, 2]]','e18f04b3c6ceb8f5');
INSERT INTO "connections" VALUES('text',0.0,0,NULL,NULL,NULL,0.0,'[]','6e9e572d51791ba2');
CREATE TABLE counters (
    name TEXT NOT NULL,
    labels TEXT NOT NULL,
    shard INTEGER NOT NULL,
    value DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (name, labels, shard)
);
INSERT INTO "counters" VALUES('deliveries','console,delivered',7,1.0);
INSERT INTO "counters" VALUES('deliveries','console,delivered',2,2.0);
INSERT INTO "counters" VALUES('deliveries','console,delivered',3,1.0);
INSERT INTO "counters" VALUES('deliveries','console,delivered',4,1.0);
INSERT INTO "counters" VALUES('deliveries','console,delivered',6,2.0);
INSERT INTO "counters" VALUES('deliveries','console,delivered',5,1.0);
INSERT INTO "counters" VALUES('deliveries','console,delivered',0,1.0);
INSERT INTO "counters" VALUES('deliveries','hq,cancelled',0,1.0);
INSERT INTO "counters" VALUES('deliveries','text,cancelled',1,1.0);
INSERT INTO "counters" VALUES('deliveries','hq,skipped',3,1.0);
INSERT INTO "counters" VALUES('hq_failures','',3,2.0);
INSERT INTO "counters" VALUES('deliveries','text,expired',0,1.0);
INSERT INTO "counters" VALUES('repairs','expired',0,1.0);
INSERT INTO "counters" VALUES('attempts','text,accepted',4,1.0);
INSERT INTO "counters" VALUES('deliveries','text,sent',4,1.0);
INSERT INTO "counters" VALUES('latency_bucket','text,6',4,1.0);
INSERT INTO "counters" VALUES('latency_sum','text',4,6.88141107559204101563e-01);
INSERT INTO "counters" VALUES('deliveries','text,delivered',6,1.0);
INSERT INTO "counters" VALUES('attempts','hq,accepted',3,1.0);
INSERT INTO "counters" VALUES('deliveries','hq,delivered',3,1.0);
INSERT INTO "counters" VALUES('latency_bucket','hq,3',3,1.0);
INSERT INTO "counters" VALUES('latency_sum','hq',3,7.3429584503173828125e-02);
INSERT INTO "counters" VALUES('deliveries','email,skipped',2,1.0);
INSERT INTO "counters" VALUES('attempts','slack,accepted',5,2.0);
INSERT INTO "counters" VALUES('attempts','text,accepted',5,1.0);
INSERT INTO "counters" VALUES('deliveries','slack,delivered',5,2.0);
INSERT INTO "counters" VALUES('deliveries','text,sent',5,1.0);
INSERT INTO "counters" VALUES('latency_bucket','slack,3',5,2.0);
INSERT INTO "counters" VALUES('latency_bucket','text,3',5,1.0);
INSERT INTO "counters" VALUES('latency_sum','slack',5,1.07470989227294921875e-01);
INSERT INTO "counters" VALUES('latency_sum','text',5,5.37354946136474609375e-02);
INSERT INTO "counters" VALUES('deliveries','text,delivered',1,1.0);
INSERT INTO "counters" VALUES('attempts','text,refused',1,1.0);
INSERT INTO "counters" VALUES('deliveries','text,failed',1,1.0);
INSERT INTO "counters" VALUES('attempts','slack,retry',2,2.0);
INSERT INTO "counters" VALUES('attempts','slack,retry',0,6.0);
INSERT INTO "counters" VALUES('attempts','slack,retry',4,1.0);
INSERT INTO "counters" VALUES('deliveries','slack,failed',4,1.0);
INSERT INTO "counters" VALUES('attempts','hq,refused',3,1.0);
INSERT INTO "counters" VALUES('deliveries','hq,failed',3,1.0);
INSERT INTO "counters" VALUES('attempts','hq,accepted',0,1.0);
INSERT INTO "counters" VALUES('deliveries','hq,delivered',0,1.0);
INSERT INTO "counters" VALUES('latency_bucket','hq,7',0,1.0);
INSERT INTO "counters" VALUES('latency_sum','hq',0,1.0017366409301758);
INSERT INTO "counters" VALUES('attempts','text,unknown',3,2.0);
INSERT INTO "counters" VALUES('deliveries','text,failed',7,1.0);
INSERT INTO "counters" VALUES('attempts','text,accepted',7,1.0);
INSERT INTO "counters" VALUES('deliveries','text,sent',7,1.0);
INSERT INTO "counters" VALUES('latency_bucket','text,3',7,1.0);
INSERT INTO "counters" VALUES('latency_sum','text',7,5.18834590911865234375e-02);
INSERT INTO "counters" VALUES('attempts','hq,unknown',4,1.0);
INSERT INTO "counters" VALUES('attempts','hq,unknown',5,1.0);
INSERT INTO "counters" VALUES('attempts','slack,blocked',4,1.0);
INSERT INTO "counters" VALUES('attempts','text,retry',1,1.0);
CREATE TABLE dead_letters (
    id TEXT NOT NULL PRIMARY KEY,
    queue TEXT NOT NULL,
    delivery_id TEXT
);
INSERT INTO "dead_letters" VALUES('ltr_0663eb081736ba9355bb52d4','chat','dlv_0663eb0802f92c3b90f598fe');
CREATE TABLE deliveries (
    id TEXT NOT NULL PRIMARY KEY,
    notice_id TEXT NOT NULL REFERENCES notices (id) ON DELETE CASCADE,
    tenant TEXT NOT NULL,
    channel TEXT NOT NULL
        CHECK (channel IN ('console', 'email', 'text', 'slack', 'teams', 'hq')),
    title TEXT,
    body TEXT NOT NULL,
    first_due_at DOUBLE PRECISION NOT NULL,
    expires_at DOUBLE PRECISION,
    retry_of TEXT,
    status TEXT NOT NULL CHECK (status IN (
        'queued', 'sending', 'sent', 'ambiguous', 'delivered', 'failed', 'skipped', 'cancelled',
        'expired')),
    due_at DOUBLE PRECISION NOT NULL,
    updated_at DOUBLE PRECISION NOT NULL,
    reason TEXT,
    ticket TEXT,
    lane TEXT NOT NULL,
    destination TEXT,
    attempts INTEGER NOT NULL,
    attempt TEXT,
    tried_at DOUBLE PRECISION,
    lease_until DOUBLE PRECISION,
    check_at DOUBLE PRECISION,
    checks INTEGER NOT NULL,
    reference TEXT,
    operator TEXT,
    event_count INTEGER NOT NULL,
    CONSTRAINT skip_has_reason CHECK (status <> 'skipped' OR COALESCE(reason, '') <> ''),
    CONSTRAINT payload_fits CHECK (length(CAST(COALESCE(title, '') || body AS BLOB)) <= 8192)
);
INSERT INTO "deliveries" VALUES('dlv_0663eb07edf35f5e93c3d994','ntc_0663eb07edf34a280f2a31cf','acme','console','A note','unread note: Zoë''s <b> & 100% 🔔',1798710961.7628834,NULL,NULL,'delivered',1798710961.7628834,1798710961.7628834,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb07ee6057440ca16805','ntc_0663eb07ee6047335b654307','acme','console','A note','read note',1798710961.790922,NULL,NULL,'delivered',1798710961.790922,1798710961.790922,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb07ef1bfdd2d982d4ec','ntc_0663eb07ef1bed99a6524f90','acme','console','A note','note for tomorrow',1798797361.0,NULL,NULL,'delivered',1798797361.0,1798710961.8389175,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb07ef77379b820f6860','ntc_0663eb07ef7729629a50c9eb','acme','console','A note','withdrawn note',1798710961.862334,NULL,NULL,'delivered',1798710961.862334,1798710961.862334,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb07f035bfa0992d52fa','ntc_0663eb07f035b10963b7df2d','acme','console','A note','replaced note',1798710961.9111083,NULL,NULL,'delivered',1798710961.9111083,1798710961.9111083,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb07f0934ba30a176abd','ntc_0663eb07f0933db7f35d68c0','acme','console','A note','replacing note',1798710961.9350662,NULL,NULL,'delivered',1798710961.9350662,1798710961.9350662,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb07f0f330402cf7a717','ntc_0663eb07f0f3229d9ac87c9c','acme','console','A note','note replaced tomorrow',1798710961.959601,NULL,NULL,'delivered',1798710961.959601,1798710961.959601,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb07f1515f11e7ae22b6','ntc_0663eb07f1514d45616170c0','acme','console','A note','note replacing tomorrow',1798797361.0,NULL,NULL,'delivered',1798797361.0,1798710961.983684,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb07f1b026a21413eb1b','ntc_0663eb07f1b018f1fc7f1f43','acme','hq',NULL,'withdrawn post',1798710962.0079887,NULL,NULL,'cancelled',1798710962.0079887,1798710962.0327728,'withdrawn',NULL,'hq/C0OPS',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,2);
INSERT INTO "deliveries" VALUES('dlv_0663eb07f292c8d60ca85cd1','ntc_0663eb07f292ba2b53989602','acme','text',NULL,'superseded text',1798710962.0659835,NULL,NULL,'cancelled',1798710962.0659835,1798710962.09064,'superseded',NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,2);
INSERT INTO "deliveries" VALUES('dlv_0663eb07f2f18a0e0c8ad951','ntc_0663eb07f2f17dfa2dcae75f','acme','text',NULL,'delivered text',1798710962.090263,NULL,NULL,'delivered',1798710962.090263,1798710962.8050091,NULL,NULL,'','+12025550143',1,'dlv_0663eb07f2f18a0e0c8ad951.eb16b7943b',1798710962.7400763,1798710982.7400763,NULL,0,'SMe8bbe3328c7b499bb515659eb3e788e9',NULL,5);
INSERT INTO "deliveries" VALUES('dlv_0663eb07f3508542f2840bc3','ntc_0663eb07f35078b01b822769','acme','text',NULL,'expired text',1798710962.11457,1798710962.2145698,NULL,'expired',1798710962.11457,1798710962.737156,'expired',NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,2);
INSERT INTO "deliveries" VALUES('dlv_0663eb07f3ad3c65f1034aff','ntc_0663eb07f3aca5f3ef51ecbe','acme','hq',NULL,'skipped post',1798710962.138178,NULL,NULL,'skipped',1798710962.138178,1798710962.138178,'no_mapping',NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb07fe6d049f2b92b4c7','ntc_0663eb07fe6cf5d57dd65b63','acme','hq',NULL,'delivered post',1798710962.8427238,4102444800.0,NULL,'delivered',1798710962.8427238,1798710962.9161534,NULL,NULL,'hq/C0OPS','C0OPS',1,'dlv_0663eb07fe6d049f2b92b4c7.85b32d158f',1798710962.8525348,1798710982.8525348,NULL,0,'1798710962.885261',NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb08002a1f0aea46fb6f','ntc_0663eb08002a108620b3982c','acme','console','Hello','several channels',1798710962.95664,NULL,NULL,'delivered',1798710962.95664,1798710962.95664,NULL,NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb08002a33f1ccbb9fc5','ntc_0663eb08002a108620b3982c','acme','email','Hello','several channels',1798710962.95664,NULL,NULL,'skipped',1798710962.95664,1798710962.95664,'not_available',NULL,'',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb08002a3c1804a90c76','ntc_0663eb08002a108620b3982c','acme','text',NULL,'Hello
several channels',1798710962.95664,NULL,NULL,'delivered',1798710962.95664,1798710963.040637,NULL,NULL,'','+12025550143',1,'dlv_0663eb08002a3c1804a90c76.5a6595deb7',1798710962.9766004,1798710982.9766004,NULL,0,'SM3586e82d6ff349fda5692860dba47538',NULL,5);
INSERT INTO "deliveries" VALUES('dlv_0663eb08002a43f352b804db','ntc_0663eb08002a108620b3982c','acme','slack',NULL,'*Hello*
several channels',1798710962.95664,NULL,NULL,'delivered',1798710962.95664,1798710963.0103755,NULL,NULL,'','DU0ANA',1,'dlv_0663eb08002a43f352b804db.38d68718cd',1798710962.9777842,1798710982.9777842,NULL,0,'1798710962.984629',NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb08002a70547c8cfa25','ntc_0663eb08002a6b633db30e66','acme','slack',NULL,'*Hello*
several channels',1798710962.95664,NULL,NULL,'delivered',1798710962.95664,1798710963.0103755,NULL,NULL,'','C0GENERAL',1,'dlv_0663eb08002a70547c8cfa25.c19f8e524c',1798710962.9777842,1798710982.9777842,NULL,0,'1798710962.984483',NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb08023e1c8e995ab1e3','ntc_0663eb08023e0eeecc9f24d3','acme','text',NULL,'refused text',1798710963.0928898,NULL,NULL,'failed',1798710963.0928898,1798710963.100234,'21211',NULL,'','+12025550143',1,'dlv_0663eb08023e1c8e995ab1e3.f37c0bcbc3',1798710963.097963,1798710983.097963,NULL,0,NULL,NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb0802f92c3b90f598fe','ntc_0663eb0802f91d97f3f7782d','acme','slack',NULL,'exhausted post',1798710963.1407692,NULL,NULL,'failed',1798710964.444107,1798710964.4664035,'attempts_exhausted',NULL,'','C0GENERAL',8,'dlv_0663eb0802f92c3b90f598fe.02a53dfc12',1798710964.4587379,1798710984.4587379,NULL,0,NULL,NULL,17);
INSERT INTO "deliveries" VALUES('dlv_0663eb081d7c6647a1ccf156','ntc_0663eb081d7c58c4f615d678','acme','hq',NULL,'retried post',1798710964.8783104,NULL,NULL,'failed',1798710964.8783104,1798710964.9299853,'is_archived',NULL,'hq/C0OPS','C0OPS',1,'dlv_0663eb081d7c6647a1ccf156.a666fc9a53',1798710964.8946905,1798710984.8946905,NULL,0,NULL,NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb081e462242beb040fc','ntc_0663eb081d7c58c4f615d678','acme','hq',NULL,'retried post',1798710964.9299853,NULL,'dlv_0663eb081d7c6647a1ccf156','delivered',1798710964.9299853,1798710965.931722,NULL,NULL,'hq/C0OPS','C0OPS',1,'dlv_0663eb081e462242beb040fc.c31fb9e8f6',1798710965.8993778,1798710985.8993778,NULL,0,'1798710965.900983','key_0663eb07dbb13ed7fa18ea4e',3);
INSERT INTO "deliveries" VALUES('dlv_0663eb082df98eccb53a1b4f','ntc_0663eb082df980797f9c71ed','acme','text',NULL,'resolved text',1798710965.9589298,NULL,NULL,'failed',1798710965.9589298,1798710966.0095468,'resolved_by_operator',NULL,'','+12025550143',1,'dlv_0663eb082df98eccb53a1b4f.9b6149333b',1798710965.9744608,1798710985.9744608,NULL,0,NULL,'key_0663eb07dbb13ed7fa18ea4e',4);
INSERT INTO "deliveries" VALUES('dlv_0663eb084591b859f9235f8a','ntc_0663eb084591aaee97ddcec8','acme','text',NULL,'sent text',1798710967.505197,NULL,NULL,'sent',1798710967.505197,1798710967.5570805,NULL,NULL,'','+12025550143',1,'dlv_0663eb084591b859f9235f8a.efb46fdd7c',1798710967.522377,1798711087.522377,1798714567.5570805,0,'SMb75e5f1a55fb4dbe8f3850c1cac51a2d',NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb08471b1ed37762208e','ntc_0663eb08471b113b43784ce9','acme','text',NULL,'text in doubt',1798710967.605917,NULL,NULL,'ambiguous',1798710967.605917,1798710967.6246188,'connection_lost',NULL,'','+12025550143',1,'dlv_0663eb08471b1ed37762208e.d9636a2954',1798710967.6224155,1798711087.6224155,1798710967.6246188,0,NULL,NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb0847d545b7a57393f8','ntc_0663eb0847d5380d2ee6da39','acme','hq',NULL,'post in doubt that arrived',1798710967.6535769,NULL,NULL,'ambiguous',1798710967.6535769,1798710967.6912577,'connection_lost',NULL,'hq/C0OPS','C0OPS',1,'dlv_0663eb0847d545b7a57393f8.61d791fb09',1798710967.6631503,1798711087.6631503,1798710967.6912577,0,NULL,NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb08491e689e1efb2220','ntc_0663eb08491e5a76b962109f','acme','hq',NULL,'post in doubt that was lost',1798710967.7378323,NULL,NULL,'ambiguous',1798710967.7378323,1798710967.7477393,'connection_lost',NULL,'hq/C0DEV','C0DEV',1,'dlv_0663eb08491e689e1efb2220.d82755a4e1',1798710967.7448766,1798711087.7448766,1798710967.7477393,0,NULL,NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb0849da511288187cd3','ntc_0663eb0849da42327030cf19','initech','slack',NULL,'held post',1798710967.785942,NULL,NULL,'queued',1798710967.785942,1798710967.8086982,'token_revoked','tkt_0663eb084a3332e87f9c7e63','','C0GENERAL',0,'dlv_0663eb0849da511288187cd3.fd4689d021',1798710967.8056955,1798711087.8056955,NULL,0,NULL,NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb084a9668272dce81fb','ntc_0663eb084a965bea5041ff36','umbrella','slack',NULL,'post in a long back-off',1798710967.8340926,NULL,NULL,'queued',1798714567.8490608,1798710967.8490608,'ratelimited','tkt_0663eb084ad0b49d2cb1e226','','C0GENERAL',1,'dlv_0663eb084a9668272dce81fb.76d62c2253',1798710967.8470697,1798711087.8470697,NULL,0,NULL,NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb084b4effdca30f752f','ntc_0663eb084b4ef2b6da7c4d3d','acme','text',NULL,'text in a short back-off',1798710967.8813446,NULL,NULL,'queued',1798711064.9151328,1798710967.8901129,'connection_refused','tkt_0663eb084b710bcfae04c083','','+12025550143',1,'dlv_0663eb084b4effdca30f752f.14a95bf3ce',1798710967.8884702,1798711087.8884702,NULL,0,NULL,NULL,3);
INSERT INTO "deliveries" VALUES('dlv_0663eb084c0f11f48fa959b3','ntc_0663eb084c0f04aa80b69074','acme','slack',NULL,'post being sent',1798710967.9305198,NULL,NULL,'sending',1798710967.9305198,1798710967.950141,NULL,'tkt_0663eb084c0f1553e329476c','','C0GENERAL',1,'dlv_0663eb084c0f11f48fa959b3.b95a5df95a',1798710967.950141,1798711087.950141,NULL,0,NULL,NULL,2);
INSERT INTO "deliveries" VALUES('dlv_0663eb084cea185bd701690a','ntc_0663eb084cea0c8eefa65261','acme','text',NULL,'text being sent',1798710967.9865894,NULL,NULL,'sending',1798710967.9865894,1798710967.9913855,NULL,'tkt_0663eb084cea1cfbbb472285','','+12025550143',1,'dlv_0663eb084cea185bd701690a.a36ce816b1',1798710967.9913855,1798711087.9913855,NULL,0,NULL,NULL,2);
INSERT INTO "deliveries" VALUES('dlv_0663eb084da7b68f5194cd33','ntc_0663eb084da7a8862688b5c9','acme','hq',NULL,'dispatched paced post',1798710968.0351253,NULL,NULL,'queued',1798710968.0351253,1798710968.0351253,NULL,'tkt_0663eb084da7bacbecb899a8','hq/C0OPS',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb084e04a310879dda77','ntc_0663eb084e0495161237523d','acme','slack',NULL,'dispatched unpaced post',1798710968.0589201,NULL,NULL,'queued',1798710968.0589201,1798710968.0589201,NULL,'tkt_0663eb084e04a7bf01b71d6e','',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb087c3dddfe2633e97a','ntc_0663eb087c3dcf883fb16026','acme','hq',NULL,'first due paced post',1798710971.0882142,NULL,NULL,'queued',1798710971.0882142,1798710971.0882142,NULL,'tkt_0663eb087c3de1b7e9f79adc','hq/C0OPS',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb087c9d8bb3b3db092d','ntc_0663eb087c9d7c69fc35160d','acme','hq',NULL,'second due paced post',1798710971.112667,NULL,NULL,'queued',1798710971.112667,1798710971.112667,NULL,'tkt_0663eb087c9d8e061e3968fe','hq/C0OPS',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb087cfaf03a53879874','ntc_0663eb087cfac0ff35a1a8ea','acme','slack',NULL,'due unpaced post',1798710971.1365967,NULL,NULL,'queued',1798710971.1365967,1798710971.1365967,NULL,'tkt_0663eb087cfb001ffbbc0653','',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb087d577272203ddbda','ntc_0663eb087d57640b6bbf935c','acme','slack',NULL,'due direct message',1798710971.1603146,NULL,NULL,'queued',1798710971.1603146,1798710971.1603146,NULL,'tkt_0663eb087d577590e0265372','',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb087db3123c46933c5d','ntc_0663eb087db3064ad1a600c1','acme','text',NULL,'due text',1798710971.1837778,NULL,NULL,'queued',1798710971.1837778,1798710971.1837778,NULL,'tkt_0663eb087db3165dd64caadc','',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb087e0e5a55522df9f2','ntc_0663eb087e0e4ce7092ce448','acme','hq',NULL,'post for five minutes on',1798711271.0,NULL,NULL,'queued',1798711271.0,1798710971.2071385,NULL,'tkt_0663eb087e0e5e2cf884ec07','hq/C0OPS',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb087e698a541e7000d6','ntc_0663eb087e697b1160c0b353','acme','hq',NULL,'post for tomorrow',1798797371.0,NULL,NULL,'queued',1798797371.0,1798710971.230483,NULL,'tkt_0663eb087e698ed6f6b0e9ee','hq/C0OPS',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb087ec5c34e35583c71','ntc_0663eb087ec5b5fabf3a415d','acme','text',NULL,'text for tomorrow',1798797371.0,NULL,NULL,'queued',1798797371.0,1798710971.2540877,NULL,'tkt_0663eb087ec5c776833c3864','',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
INSERT INTO "deliveries" VALUES('dlv_0663eb088416b069f0cdff3a','ntc_0663eb088416a0da37f403cb','globex','slack',NULL,'paused post',1798710971.6024704,NULL,NULL,'queued',1798710971.6024704,1798710971.6024704,NULL,'tkt_0663eb088416b56d8c987bbb','',NULL,0,NULL,NULL,NULL,NULL,0,NULL,NULL,1);
CREATE TABLE events (
    delivery_id TEXT NOT NULL REFERENCES deliveries (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    kind TEXT NOT NULL,
    at DOUBLE PRECISION NOT NULL,
    detail TEXT,
    identity TEXT,
    attempt TEXT,
    outcome TEXT,
    PRIMARY KEY (delivery_id, number)
);
INSERT INTO "events" VALUES('dlv_0663eb07edf35f5e93c3d994',1,'delivered',1798710961.7628834,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07ee6057440ca16805',1,'delivered',1798710961.790922,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07ef1bfdd2d982d4ec',1,'delivered',1798710961.8389175,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07ef77379b820f6860',1,'delivered',1798710961.862334,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f035bfa0992d52fa',1,'delivered',1798710961.9111083,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f0934ba30a176abd',1,'delivered',1798710961.9350662,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f0f330402cf7a717',1,'delivered',1798710961.959601,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f1515f11e7ae22b6',1,'delivered',1798710961.983684,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f1b026a21413eb1b',1,'queued',1798710962.0079887,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f1b026a21413eb1b',2,'cancelled',1798710962.0327728,'withdrawn',NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f292c8d60ca85cd1',1,'queued',1798710962.0659835,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f2f18a0e0c8ad951',1,'queued',1798710962.090263,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f292c8d60ca85cd1',2,'cancelled',1798710962.09064,'superseded',NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f3508542f2840bc3',1,'queued',1798710962.11457,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f3ad3c65f1034aff',1,'skipped',1798710962.138178,'The room ''unmapped'' is not mapped in [channels.hq] rooms.',NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f3508542f2840bc3',2,'expired',1798710962.737156,'expired',NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f2f18a0e0c8ad951',2,'sending',1798710962.7400763,'Attempt 1',NULL,'dlv_0663eb07f2f18a0e0c8ad951.eb16b7943b',NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f2f18a0e0c8ad951',3,'sent',1798710962.778404,NULL,NULL,'dlv_0663eb07f2f18a0e0c8ad951.eb16b7943b','accepted');
INSERT INTO "events" VALUES('dlv_0663eb07f2f18a0e0c8ad951',4,'sent',1798710962.8020186,NULL,'SMe8bbe3328c7b499bb515659eb3e788e9:sent',NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07f2f18a0e0c8ad951',5,'delivered',1798710962.8050091,NULL,'SMe8bbe3328c7b499bb515659eb3e788e9:delivered',NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07fe6d049f2b92b4c7',1,'queued',1798710962.8427238,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb07fe6d049f2b92b4c7',2,'sending',1798710962.8525348,'Attempt 1',NULL,'dlv_0663eb07fe6d049f2b92b4c7.85b32d158f',NULL);
INSERT INTO "events" VALUES('dlv_0663eb07fe6d049f2b92b4c7',3,'delivered',1798710962.9161534,NULL,NULL,'dlv_0663eb07fe6d049f2b92b4c7.85b32d158f','accepted');
INSERT INTO "events" VALUES('dlv_0663eb08002a1f0aea46fb6f',1,'delivered',1798710962.95664,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb08002a33f1ccbb9fc5',1,'skipped',1798710962.95664,'E-mail waits for the e-mail milestone: this release has no adapter for it.',NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb08002a3c1804a90c76',1,'queued',1798710962.95664,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb08002a43f352b804db',1,'queued',1798710962.95664,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb08002a70547c8cfa25',1,'queued',1798710962.95664,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb08002a3c1804a90c76',2,'sending',1798710962.9766004,'Attempt 1',NULL,'dlv_0663eb08002a3c1804a90c76.5a6595deb7',NULL);
INSERT INTO "events" VALUES('dlv_0663eb08002a43f352b804db',2,'sending',1798710962.9777842,'Attempt 1',NULL,'dlv_0663eb08002a43f352b804db.38d68718cd',NULL);
INSERT INTO "events" VALUES('dlv_0663eb08002a70547c8cfa25',2,'sending',1798710962.9777842,'Attempt 1',NULL,'dlv_0663eb08002a70547c8cfa25.c19f8e524c',NULL);
INSERT INTO "events" VALUES('dlv_0663eb08002a3c1804a90c76',3,'sent',1798710963.0103755,NULL,NULL,'dlv_0663eb08002a3c1804a90c76.5a6595deb7','accepted');
INSERT INTO "events" VALUES('dlv_0663eb08002a43f352b804db',3,'delivered',1798710963.0103755,NULL,NULL,'dlv_0663eb08002a43f352b804db.38d68718cd','accepted');
INSERT INTO "events" VALUES('dlv_0663eb08002a70547c8cfa25',3,'delivered',1798710963.0103755,NULL,NULL,'dlv_0663eb08002a70547c8cfa25.c19f8e524c','accepted');
INSERT INTO "events" VALUES('dlv_0663eb08002a3c1804a90c76',4,'sent',1798710963.0354378,NULL,'SM3586e82d6ff349fda5692860dba47538:sent',NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb08002a3c1804a90c76',5,'delivered',1798710963.040637,NULL,'SM3586e82d6ff349fda5692860dba47538:delivered',NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb08023e1c8e995ab1e3',1,'queued',1798710963.0928898,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb08023e1c8e995ab1e3',2,'sending',1798710963.097963,'Attempt 1',NULL,'dlv_0663eb08023e1c8e995ab1e3.f37c0bcbc3',NULL);
INSERT INTO "events" VALUES('dlv_0663eb08023e1c8e995ab1e3',3,'failed',1798710963.100234,'21211',NULL,'dlv_0663eb08023e1c8e995ab1e3.f37c0bcbc3','refused');
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',1,'queued',1798710963.1407692,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',2,'sending',1798710963.1589718,'Attempt 1',NULL,'dlv_0663eb0802f92c3b90f598fe.c6a1a3d4b7',NULL);
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',3,'queued',1798710963.1610389,'ratelimited',NULL,'dlv_0663eb0802f92c3b90f598fe.c6a1a3d4b7','retry');
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',4,'sending',1798710963.2197485,'Attempt 2',NULL,'dlv_0663eb0802f92c3b90f598fe.040b72efd4',NULL);
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',5,'queued',1798710963.2219658,'ratelimited',NULL,'dlv_0663eb0802f92c3b90f598fe.040b72efd4','retry');
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',6,'sending',1798710963.3320446,'Attempt 3',NULL,'dlv_0663eb0802f92c3b90f598fe.8e9e3adde9',NULL);
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',7,'queued',1798710963.3340628,'ratelimited',NULL,'dlv_0663eb0802f92c3b90f598fe.8e9e3adde9','retry');
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',8,'sending',1798710963.521428,'Attempt 4',NULL,'dlv_0663eb0802f92c3b90f598fe.c13d4662db',NULL);
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',9,'queued',1798710963.5237162,'ratelimited',NULL,'dlv_0663eb0802f92c3b90f598fe.c13d4662db','retry');
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',10,'sending',1798710963.749397,'Attempt 5',NULL,'dlv_0663eb0802f92c3b90f598fe.7cab5792a4',NULL);
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',11,'queued',1798710963.753389,'ratelimited',NULL,'dlv_0663eb0802f92c3b90f598fe.7cab5792a4','retry');
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',12,'sending',1798710963.9742653,'Attempt 6',NULL,'dlv_0663eb0802f92c3b90f598fe.6b9e9f376c',NULL);
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',13,'queued',1798710963.9782085,'ratelimited',NULL,'dlv_0663eb0802f92c3b90f598fe.6b9e9f376c','retry');
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',14,'sending',1798710964.2209501,'Attempt 7',NULL,'dlv_0663eb0802f92c3b90f598fe.a7f3b99f88',NULL);
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',15,'queued',1798710964.2280402,'ratelimited',NULL,'dlv_0663eb0802f92c3b90f598fe.a7f3b99f88','retry');
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',16,'sending',1798710964.4587379,'Attempt 8',NULL,'dlv_0663eb0802f92c3b90f598fe.02a53dfc12',NULL);
INSERT INTO "events" VALUES('dlv_0663eb0802f92c3b90f598fe',17,'failed',1798710964.4605799,'ratelimited',NULL,'dlv_0663eb0802f92c3b90f598fe.02a53dfc12','retry');
INSERT INTO "events" VALUES('dlv_0663eb081d7c6647a1ccf156',1,'queued',1798710964.8783104,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb081d7c6647a1ccf156',2,'sending',1798710964.8946905,'Attempt 1',NULL,'dlv_0663eb081d7c6647a1ccf156.a666fc9a53',NULL);
INSERT INTO "events" VALUES('dlv_0663eb081d7c6647a1ccf156',3,'failed',1798710964.89737,'is_archived',NULL,'dlv_0663eb081d7c6647a1ccf156.a666fc9a53','refused');
INSERT INTO "events" VALUES('dlv_0663eb081e462242beb040fc',1,'queued',1798710964.9299853,'A retry of dlv_0663eb081d7c6647a1ccf156.',NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb081e462242beb040fc',2,'sending',1798710965.8993778,'Attempt 1',NULL,'dlv_0663eb081e462242beb040fc.c31fb9e8f6',NULL);
INSERT INTO "events" VALUES('dlv_0663eb081e462242beb040fc',3,'delivered',1798710965.931722,NULL,NULL,'dlv_0663eb081e462242beb040fc.c31fb9e8f6','accepted');
INSERT INTO "events" VALUES('dlv_0663eb082df98eccb53a1b4f',1,'queued',1798710965.9589298,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb082df98eccb53a1b4f',2,'sending',1798710965.9744608,'Attempt 1',NULL,'dlv_0663eb082df98eccb53a1b4f.9b6149333b',NULL);
INSERT INTO "events" VALUES('dlv_0663eb082df98eccb53a1b4f',3,'ambiguous',1798710965.981523,'connection_lost',NULL,'dlv_0663eb082df98eccb53a1b4f.9b6149333b','unknown');
INSERT INTO "events" VALUES('dlv_0663eb082df98eccb53a1b4f',4,'failed',1798710966.0095468,'Resolved by an operator.',NULL,'dlv_0663eb082df98eccb53a1b4f.9b6149333b',NULL);
INSERT INTO "events" VALUES('dlv_0663eb084591b859f9235f8a',1,'queued',1798710967.505197,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb084591b859f9235f8a',2,'sending',1798710967.522377,'Attempt 1',NULL,'dlv_0663eb084591b859f9235f8a.efb46fdd7c',NULL);
INSERT INTO "events" VALUES('dlv_0663eb084591b859f9235f8a',3,'sent',1798710967.5570805,NULL,NULL,'dlv_0663eb084591b859f9235f8a.efb46fdd7c','accepted');
INSERT INTO "events" VALUES('dlv_0663eb08471b1ed37762208e',1,'queued',1798710967.605917,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb08471b1ed37762208e',2,'sending',1798710967.6224155,'Attempt 1',NULL,'dlv_0663eb08471b1ed37762208e.d9636a2954',NULL);
INSERT INTO "events" VALUES('dlv_0663eb08471b1ed37762208e',3,'ambiguous',1798710967.6246188,'connection_lost',NULL,'dlv_0663eb08471b1ed37762208e.d9636a2954','unknown');
INSERT INTO "events" VALUES('dlv_0663eb0847d545b7a57393f8',1,'queued',1798710967.6535769,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb0847d545b7a57393f8',2,'sending',1798710967.6631503,'Attempt 1',NULL,'dlv_0663eb0847d545b7a57393f8.61d791fb09',NULL);
INSERT INTO "events" VALUES('dlv_0663eb0847d545b7a57393f8',3,'ambiguous',1798710967.6912577,'connection_lost',NULL,'dlv_0663eb0847d545b7a57393f8.61d791fb09','unknown');
INSERT INTO "events" VALUES('dlv_0663eb08491e689e1efb2220',1,'queued',1798710967.7378323,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb08491e689e1efb2220',2,'sending',1798710967.7448766,'Attempt 1',NULL,'dlv_0663eb08491e689e1efb2220.d82755a4e1',NULL);
INSERT INTO "events" VALUES('dlv_0663eb08491e689e1efb2220',3,'ambiguous',1798710967.7477393,'connection_lost',NULL,'dlv_0663eb08491e689e1efb2220.d82755a4e1','unknown');
INSERT INTO "events" VALUES('dlv_0663eb0849da511288187cd3',1,'queued',1798710967.785942,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb0849da511288187cd3',2,'sending',1798710967.8056955,'Attempt 1',NULL,'dlv_0663eb0849da511288187cd3.fd4689d021',NULL);
INSERT INTO "events" VALUES('dlv_0663eb0849da511288187cd3',3,'queued',1798710967.8086982,'token_revoked',NULL,'dlv_0663eb0849da511288187cd3.fd4689d021','blocked');
INSERT INTO "events" VALUES('dlv_0663eb084a9668272dce81fb',1,'queued',1798710967.8340926,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb084a9668272dce81fb',2,'sending',1798710967.8470697,'Attempt 1',NULL,'dlv_0663eb084a9668272dce81fb.76d62c2253',NULL);
INSERT INTO "events" VALUES('dlv_0663eb084a9668272dce81fb',3,'queued',1798710967.8490608,'ratelimited',NULL,'dlv_0663eb084a9668272dce81fb.76d62c2253','retry');
INSERT INTO "events" VALUES('dlv_0663eb084b4effdca30f752f',1,'queued',1798710967.8813446,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb084b4effdca30f752f',2,'sending',1798710967.8884702,'Attempt 1',NULL,'dlv_0663eb084b4effdca30f752f.14a95bf3ce',NULL);
INSERT INTO "events" VALUES('dlv_0663eb084b4effdca30f752f',3,'queued',1798710967.8901129,'connection_refused',NULL,'dlv_0663eb084b4effdca30f752f.14a95bf3ce','retry');
INSERT INTO "events" VALUES('dlv_0663eb084c0f11f48fa959b3',1,'queued',1798710967.9305198,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb084c0f11f48fa959b3',2,'sending',1798710967.950141,'Attempt 1',NULL,'dlv_0663eb084c0f11f48fa959b3.b95a5df95a',NULL);
INSERT INTO "events" VALUES('dlv_0663eb084cea185bd701690a',1,'queued',1798710967.9865894,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb084cea185bd701690a',2,'sending',1798710967.9913855,'Attempt 1',NULL,'dlv_0663eb084cea185bd701690a.a36ce816b1',NULL);
INSERT INTO "events" VALUES('dlv_0663eb084da7b68f5194cd33',1,'queued',1798710968.0351253,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb084e04a310879dda77',1,'queued',1798710968.0589201,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb087c3dddfe2633e97a',1,'queued',1798710971.0882142,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb087c9d8bb3b3db092d',1,'queued',1798710971.112667,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb087cfaf03a53879874',1,'queued',1798710971.1365967,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb087d577272203ddbda',1,'queued',1798710971.1603146,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb087db3123c46933c5d',1,'queued',1798710971.1837778,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb087e0e5a55522df9f2',1,'queued',1798710971.2071385,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb087e698a541e7000d6',1,'queued',1798710971.230483,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb087ec5c34e35583c71',1,'queued',1798710971.2540877,NULL,NULL,NULL,NULL);
INSERT INTO "events" VALUES('dlv_0663eb088416b069f0cdff3a',1,'queued',1798710971.6024704,NULL,NULL,NULL,NULL);
CREATE TABLE marks (
    name TEXT NOT NULL PRIMARY KEY,
    at DOUBLE PRECISION NOT NULL
);
INSERT INTO "marks" VALUES('hq_failure',1798710964.8978486);
INSERT INTO "marks" VALUES('skip:hq:no_mapping',1798710962.1393871);
INSERT INTO "marks" VALUES('sweep',1798710967.4654999);
INSERT INTO "marks" VALUES('worker:vm:22423',1798710967.4651077);
CREATE TABLE notices (
    id TEXT NOT NULL PRIMARY KEY,
    request_id TEXT NOT NULL REFERENCES requests (id) ON DELETE CASCADE,
    tenant TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('person', 'room')),
    name TEXT NOT NULL,
    phone TEXT,
    slack_user TEXT,
    topic_key TEXT,
    channels TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN (
        'routed', 'delivering', 'delivered', 'partially_delivered', 'failed', 'no_channel',
        'superseded', 'withdrawn')),
    due_at DOUBLE PRECISION NOT NULL,
    in_inbox BOOLEAN NOT NULL,
    read_at DOUBLE PRECISION,
    closed_at DOUBLE PRECISION
);
INSERT INTO "notices" VALUES('ntc_0663eb07edf34a280f2a31cf','req_0663eb07edf277716e1222f8','acme','person','ana',NULL,NULL,NULL,'{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivered',1798710961.7628834,1,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb07ee6047335b654307','req_0663eb07ee5feb1cdee3e062','acme','person','ana',NULL,NULL,NULL,'{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivered',1798710961.790922,1,1798710961.8155608,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb07ef1bed99a6524f90','req_0663eb07ef1b76343b35c832','acme','person','ana',NULL,NULL,NULL,'{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivered',1798797361.0,1,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb07ef7729629a50c9eb','req_0663eb07ef76e0a4c08fc4a0','acme','person','ana',NULL,NULL,NULL,'{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','withdrawn',1798710961.862334,1,NULL,1798710961.8876412);
INSERT INTO "notices" VALUES('ntc_0663eb07f035b10963b7df2d','req_0663eb07f035687d37ddfa36','acme','person','ana',NULL,NULL,'154fe93c62cf457bdf0c3b230b7aad33','{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','superseded',1798710961.9111083,1,NULL,1798710961.9354203);
INSERT INTO "notices" VALUES('ntc_0663eb07f0933db7f35d68c0','req_0663eb07f092fbd777df3197','acme','person','ana',NULL,NULL,'154fe93c62cf457bdf0c3b230b7aad33','{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivered',1798710961.9350662,1,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb07f0f3229d9ac87c9c','req_0663eb07f0f2d5d83fe03d12','acme','person','ana',NULL,NULL,'c3533cf7146c5dc64c4ca632b7ca70f4','{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','superseded',1798710961.959601,1,NULL,1798710961.9840724);
INSERT INTO "notices" VALUES('ntc_0663eb07f1514d45616170c0','req_0663eb07f150ed2586bc5362','acme','person','ana',NULL,NULL,'c3533cf7146c5dc64c4ca632b7ca70f4','{"console":["selected",null,null],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivered',1798797361.0,1,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb07f1b018f1fc7f1f43','req_0663eb07f1afd5a8257e1cec','acme','room','ops',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}','withdrawn',1798710962.0079887,0,NULL,1798710962.0327728);
INSERT INTO "notices" VALUES('ntc_0663eb07f292ba2b53989602','req_0663eb07f29270d956a11c3b','acme','person','ana','+12025550143','U0ANA','1e5648999210b17125fe9ce35b937737','{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','superseded',1798710962.0659835,0,NULL,1798710962.09064);
INSERT INTO "notices" VALUES('ntc_0663eb07f2f17dfa2dcae75f','req_0663eb07f2f137be3cfd159c','acme','person','ana','+12025550143','U0ANA','1e5648999210b17125fe9ce35b937737','{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivered',1798710962.090263,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb07f35078b01b822769','req_0663eb07f3502d7c1a4a1ad7','acme','person','ana','+12025550143','U0ANA',NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','no_channel',1798710962.11457,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb07f3aca5f3ef51ecbe','req_0663eb07f3ac6195ad58a976','acme','room','unmapped',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["skipped","no_mapping","The room ''unmapped'' is not mapped in [channels.hq] rooms."]}','no_channel',1798710962.138178,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb07fe6cf5d57dd65b63','req_0663eb07fe6c9e13bba944bf','acme','room','ops',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}','delivered',1798710962.8427238,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb08002a108620b3982c','req_0663eb0800298770e39110d6','acme','person','ben','+12025550143','U0ANA',NULL,'{"console":["selected",null,null],"email":["skipped","not_available","E-mail waits for the e-mail milestone: this release has no adapter for it."],"text":["selected",null,null],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivered',1798710962.95664,1,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb08002a6b633db30e66','req_0663eb0800298770e39110d6','acme','room','general',NULL,NULL,NULL,'{"console":["unsupported","not_applicable","It reaches people only."],"email":["unsupported","not_applicable","It reaches people only."],"text":["unsupported","not_applicable","It reaches people only."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivered',1798710962.95664,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb08023e0eeecc9f24d3','req_0663eb08023dbfcc66b27114','acme','person','ana','+12025550143','U0ANA',NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','failed',1798710963.0928898,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb0802f91d97f3f7782d','req_0663eb0802f8c942685f821f','acme','room','general',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','failed',1798710963.1407692,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb081d7c58c4f615d678','req_0663eb081d7c06cdd392d6c7','acme','room','ops',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}','delivered',1798710964.8783104,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb082df980797f9c71ed','req_0663eb082df931d191a5d6f5','acme','person','ana','+12025550143','U0ANA',NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','failed',1798710965.9589298,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb084591aaee97ddcec8','req_0663eb08459153497d0126d1','acme','person','ana','+12025550143','U0ANA',NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivered',1798710967.505197,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb08471b113b43784ce9','req_0663eb08471ac29ef8328c84','acme','person','ana','+12025550143','U0ANA',NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivering',1798710967.605917,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb0847d5380d2ee6da39','req_0663eb0847d4e8a3bd93c7d6','acme','room','ops',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}','delivering',1798710967.6535769,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb08491e5a76b962109f','req_0663eb08491e0adc37527268','acme','room','dev',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}','delivering',1798710967.7378323,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb0849da42327030cf19','req_0663eb0849d9f6e38ce4b693','initech','room','general',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivering',1798710967.785942,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb084a965bea5041ff36','req_0663eb084a960ed10f47e286','umbrella','room','general',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivering',1798710967.8340926,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb084b4ef2b6da7c4d3d','req_0663eb084b4ea162f3847a43','acme','person','ana','+12025550143','U0ANA',NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivering',1798710967.8813446,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb084c0f04aa80b69074','req_0663eb084c0eb579fd9f810c','acme','room','general',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivering',1798710967.9305198,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb084cea0c8eefa65261','req_0663eb084ce9bdc86936e924','acme','person','ana','+12025550143','U0ANA',NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','delivering',1798710967.9865894,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb084da7a8862688b5c9','req_0663eb084da7578990a37548','acme','room','ops',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}','routed',1798710968.0351253,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb084e0495161237523d','req_0663eb084e044b438e86cf57','acme','room','general',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','routed',1798710968.0589201,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb087c3dcf883fb16026','req_0663eb087c3d790bf0d18952','acme','room','ops',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}','routed',1798710971.0882142,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb087c9d7c69fc35160d','req_0663eb087c9cfbb4961ebacd','acme','room','ops',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}','routed',1798710971.112667,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb087cfac0ff35a1a8ea','req_0663eb087cfa768d39dd06fa','acme','room','general',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','routed',1798710971.1365967,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb087d57640b6bbf935c','req_0663eb087d571e28972f40e8','acme','person','ana','+12025550143','U0ANA',NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','routed',1798710971.1603146,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb087db3064ad1a600c1','req_0663eb087db2c2767f288bf2','acme','person','ana','+12025550143','U0ANA',NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','routed',1798710971.1837778,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb087e0e4ce7092ce448','req_0663eb087e0e0731c8eeba9b','acme','room','ops',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}','routed',1798711271.0,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb087e697b1160c0b353','req_0663eb087e69373c8c75b753','acme','room','ops',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["selected",null,null]}','routed',1798797371.0,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb087ec5b5fabf3a415d','req_0663eb087ec56fd3e81ffbd6','acme','person','ana','+12025550143','U0ANA',NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["selected",null,null],"slack":["unsupported","not_offered","The type does not offer it."],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','routed',1798797371.0,0,NULL,NULL);
INSERT INTO "notices" VALUES('ntc_0663eb088416a0da37f403cb','req_0663eb08841648116d389110','globex','room','general',NULL,NULL,NULL,'{"console":["unsupported","not_offered","The type does not offer it."],"email":["unsupported","not_offered","The type does not offer it."],"text":["unsupported","not_offered","The type does not offer it."],"slack":["selected",null,null],"teams":["unsupported","not_offered","The type does not offer it."],"hq":["unsupported","not_offered","The type does not offer it."]}','routed',1798710971.6024704,0,NULL,NULL);
CREATE TABLE pauses (
    tenant TEXT NOT NULL,
    channel TEXT NOT NULL,
    operator TEXT NOT NULL,
    since DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (tenant, channel)
);
INSERT INTO "pauses" VALUES('globex','','operator',1798710971.526034);
CREATE TABLE requests (
    id TEXT NOT NULL PRIMARY KEY,
    tenant TEXT NOT NULL,
    type TEXT NOT NULL,
    key TEXT,
    fingerprint TEXT,
    topic TEXT,
    created_at DOUBLE PRECISION NOT NULL
);
INSERT INTO "requests" VALUES('req_0663eb07edf277716e1222f8','acme','note','unread note','ac25eab73b044a3950ebbf8245195ccdbcb0b91359305b19d6365c639a13d8a1',NULL,1798710961.7628834);
INSERT INTO "requests" VALUES('req_0663eb07ee5feb1cdee3e062','acme','note','read note','8db349be3c0eb261ffaedcb9fcefb39f6509a6ba343accb98bb10ee328d5db98',NULL,1798710961.790922);
INSERT INTO "requests" VALUES('req_0663eb07ef1b76343b35c832','acme','note','note for tomorrow','52f17a6ae624bfddff5836692c46f9765f2bfcfb3248cd16a20c6892ce1e3a8a',NULL,1798710961.8389175);
INSERT INTO "requests" VALUES('req_0663eb07ef76e0a4c08fc4a0','acme','note','withdrawn note','aeb2165d10ae49270efee358956a1efc31d9d86323502a6a870ce57338a6c4fa',NULL,1798710961.862334);
INSERT INTO "requests" VALUES('req_0663eb07f035687d37ddfa36','acme','note','replaced note','2c11a0b80a145169ed75064cd577002481c969537e509dd986d9a89d871cc45d','export',1798710961.9111083);
INSERT INTO "requests" VALUES('req_0663eb07f092fbd777df3197','acme','note','replacing note','526971fda49a2af48004cbea50cf6e78f220a6de96095d6279080ef4b5bccbe0','export',1798710961.9350662);
INSERT INTO "requests" VALUES('req_0663eb07f0f2d5d83fe03d12','acme','note','note replaced tomorrow','4dc50cf012a74557202e2d63089b0f87a47643ecef0c854bf6a3dd6d0d4a2fb0','invoice',1798710961.959601);
INSERT INTO "requests" VALUES('req_0663eb07f150ed2586bc5362','acme','note','note replacing tomorrow','727b087f481944ffd9a31d5e7a691102e1f403971eb5f7200c1b93c79ab369e4','invoice',1798710961.983684);
INSERT INTO "requests" VALUES('req_0663eb07f1afd5a8257e1cec','acme','alert','withdrawn post','4d959663f5374bbf88cfccff94d2566fd7ad949254a736ac29e7fe7002e8fd47',NULL,1798710962.0079887);
INSERT INTO "requests" VALUES('req_0663eb07f29270d956a11c3b','acme','sms','superseded text','ac6a6ef74a30cab764f912664beb4fa9caeeecdf2ce3a61c33ecea7e6faa5ffe','stock',1798710962.0659835);
INSERT INTO "requests" VALUES('req_0663eb07f2f137be3cfd159c','acme','sms','delivered text','f8001d9cb3c862db429915136588321549fc3700be3980564d073dc2094f8675','stock',1798710962.090263);
INSERT INTO "requests" VALUES('req_0663eb07f3502d7c1a4a1ad7','acme','code','expired text','dd0150cf53c6d5cb75c6c6dd6044abdd158fe3c9ba396d81d89d3fd4f18e158a',NULL,1798710962.11457);
INSERT INTO "requests" VALUES('req_0663eb07f3ac6195ad58a976','acme','alert','skipped post','06a792b50fe991992ce2c816250d76cdb7df97d0ad2617ec8bf9ee1d0fac7ee5',NULL,1798710962.138178);
INSERT INTO "requests" VALUES('req_0663eb07fe6c9e13bba944bf','acme','alert','delivered post','6dceafda91812d2ab79afb43f2fcc9c0601f01ab832d57ae50b202cfd5ebe80b',NULL,1798710962.8427238);
INSERT INTO "requests" VALUES('req_0663eb0800298770e39110d6','acme','personal','several channels','2516460bef8b8a12991db221ad2e7b1f2f14f8c1c745fe5ea781d78b242d48c8',NULL,1798710962.95664);
INSERT INTO "requests" VALUES('req_0663eb08023dbfcc66b27114','acme','sms','refused text','d5b7ce97515b9ff7ff454637567fa69d82b7dd6354dd1cc5d0b64be35d2bd17c',NULL,1798710963.0928898);
INSERT INTO "requests" VALUES('req_0663eb0802f8c942685f821f','acme','chat','exhausted post','471c80e3f541e6e90ff81f26d8c06b93f6b04d8bc757b1b41c091cd406584caf',NULL,1798710963.1407692);
INSERT INTO "requests" VALUES('req_0663eb081d7c06cdd392d6c7','acme','alert','retried post','9d9c9ba5d5adffddaed159be6732532ad426b8ea62961e005eaaa85f7cd0c729',NULL,1798710964.8783104);
INSERT INTO "requests" VALUES('req_0663eb082df931d191a5d6f5','acme','sms','resolved text','b2dc01e0c4f5676b9f080cf6bc3ae65f815b5ce28aeb5f246c2de096e3029656',NULL,1798710965.9589298);
INSERT INTO "requests" VALUES('req_0663eb08459153497d0126d1','acme','sms','sent text','a60fb1c3bcc75eb8ccae772aae52a5eac0e343343d4b27509da6655cc33160da',NULL,1798710967.505197);
INSERT INTO "requests" VALUES('req_0663eb08471ac29ef8328c84','acme','sms','text in doubt','2c2d094335fafc1921dd5a7a2133ab95e4ffd06c12636ea3dd71985658217ed5',NULL,1798710967.605917);
INSERT INTO "requests" VALUES('req_0663eb0847d4e8a3bd93c7d6','acme','alert','post in doubt that arrived','7fa348f03baa35fe505dbf5364b8db2e925375fa8deae54f4a752de22b742596',NULL,1798710967.6535769);
INSERT INTO "requests" VALUES('req_0663eb08491e0adc37527268','acme','alert','post in doubt that was lost','605cf773e9cd46beaef6a05b028dd474290e1c065333393a84062989675a0954',NULL,1798710967.7378323);
INSERT INTO "requests" VALUES('req_0663eb0849d9f6e38ce4b693','initech','chat','held post','2af227cbb0bd94e52d63316ce922ca5e867ff665142dbb60525451e45fd3b891',NULL,1798710967.785942);
INSERT INTO "requests" VALUES('req_0663eb084a960ed10f47e286','umbrella','chat','post in a long back-off','2e333f1971f084518489dbbcfb92cb456b2e6ab37cb4a9081a92e9cc8ce4d35b',NULL,1798710967.8340926);
INSERT INTO "requests" VALUES('req_0663eb084b4ea162f3847a43','acme','sms','text in a short back-off','802157d7bb354ad93b18ff878397d734e9bd34451b7796218bab4ba1b07a1400',NULL,1798710967.8813446);
INSERT INTO "requests" VALUES('req_0663eb084c0eb579fd9f810c','acme','chat','post being sent','d62da44da1246270b94925b31aedd45da829fd4c38d48442643f6508fd77dc9e',NULL,1798710967.9305198);
INSERT INTO "requests" VALUES('req_0663eb084ce9bdc86936e924','acme','sms','text being sent','411f70fa8e1af7ad67a298992a3e6966b756fc3cf39670426370f247f2201c40',NULL,1798710967.9865894);
INSERT INTO "requests" VALUES('req_0663eb084da7578990a37548','acme','alert','dispatched paced post','5d92d576284630a1215dc5063d26367473150f6287402e1fc8eadeb06ea9b3e2',NULL,1798710968.0351253);
INSERT INTO "requests" VALUES('req_0663eb084e044b438e86cf57','acme','chat','dispatched unpaced post','665f912e7a5ba1bdbc45bc3e930d21c95049c9f23042cd6825a33584a12a763a',NULL,1798710968.0589201);
INSERT INTO "requests" VALUES('req_0663eb087c3d790bf0d18952','acme','alert','first due paced post','81626e93ea27c27b6433d3aa887732ade085fb9d34b9a14598cbbe151198d2a3',NULL,1798710971.0882142);
INSERT INTO "requests" VALUES('req_0663eb087c9cfbb4961ebacd','acme','alert','second due paced post','b2b0e2699c7eb62a93d99ed9af88c59a86e5ea236de591f9124f487f35fca5b3',NULL,1798710971.112667);
INSERT INTO "requests" VALUES('req_0663eb087cfa768d39dd06fa','acme','chat','due unpaced post','54d895c16c850eec11b126549bf20476fbe4759a736cc87ad83c8522e8fe78b2',NULL,1798710971.1365967);
INSERT INTO "requests" VALUES('req_0663eb087d571e28972f40e8','acme','chat','due direct message','f03c8c70e9cb2632565f3f0742904d98985719b45906aef5869e93f8d5b867a2',NULL,1798710971.1603146);
INSERT INTO "requests" VALUES('req_0663eb087db2c2767f288bf2','acme','sms','due text','c295d1fc90d1dcca33ad3437626cfcbbd2e36b59022dd2a116631cc6cb8bfc09',NULL,1798710971.1837778);
INSERT INTO "requests" VALUES('req_0663eb087e0e0731c8eeba9b','acme','alert','post for five minutes on','780d2343e3c22994f4b3894354ad8bf155b31367f9067dc7d8b409e8fe933ad2',NULL,1798710971.2071385);
INSERT INTO "requests" VALUES('req_0663eb087e69373c8c75b753','acme','alert','post for tomorrow','db11c514f7d5080cad0cf4bd08a8e5c2dabe14bd2d0d71003758fab73590cc91',NULL,1798710971.230483);
INSERT INTO "requests" VALUES('req_0663eb087ec56fd3e81ffbd6','acme','sms','text for tomorrow','08443f38d6e29c8ea24746b276addf55d046c2ef81f5e1c1ee555bd572629fc5',NULL,1798710971.2540877);
INSERT INTO "requests" VALUES('req_0663eb08841648116d389110','globex','chat','paused post','92152f861939f811c27231525d855d4879edbc580f33a281d1fc04a019155898',NULL,1798710971.6024704);
CREATE TABLE "schema_migration" ("id" INTEGER NOT NULL PRIMARY KEY, "name" VARCHAR(255) NOT NULL, "applied" DATETIME NOT NULL);
INSERT INTO "schema_migration" VALUES(1,'0001_initial','2026-12-31 09:55:59.692873');
CREATE TABLE sessions (
    digest TEXT NOT NULL PRIMARY KEY,
    key_id TEXT NOT NULL REFERENCES api_keys (id) ON DELETE CASCADE,
    expires_at DOUBLE PRECISION NOT NULL
);
CREATE TABLE slack_workspaces (
    tenant TEXT NOT NULL PRIMARY KEY,
    sealed_token TEXT NOT NULL,
    rooms TEXT NOT NULL
);
INSERT INTO "slack_workspaces" VALUES('acme','u16xFKb5KZVipSFIAqwwFGqfVUK8RgWJQCNByNbYuSOzuxWpkw==','{"general": "C0GENERAL"}');
INSERT INTO "slack_workspaces" VALUES('globex','JeNr70gBP+5n4nxE6euAhRZBhMgddvfGKfjDHM4Xyn5r/S1eOlAn','{"general": "C0GENERAL"}');
INSERT INTO "slack_workspaces" VALUES('initech','JYp68qTeWVUKvF+h5+auMpx6E1jehMjudl1TarSxqdKkfopzYODsJA==','{"general": "C0GENERAL"}');
INSERT INTO "slack_workspaces" VALUES('umbrella','4xd3OKLy65Tb1ANcoi2vVgjooRvOm+7lSynoWG/gcjyKnX6YgwPm8DY=','{"general": "C0GENERAL"}');
CREATE TABLE turns (
    lane TEXT NOT NULL PRIMARY KEY,
    queue TEXT NOT NULL,
    ticket TEXT NOT NULL,
    gap DOUBLE PRECISION NOT NULL,
    free_at DOUBLE PRECISION
);
INSERT INTO "turns" VALUES('hq/C0DEV','chat','tkt_0663eb08491e6cadb8cbb3e6',1.0,1798710968.7477393);
INSERT INTO "turns" VALUES('hq/C0OPS','chat','tkt_0663eb084da7bacbecb899a8',1.0,NULL);
CREATE TABLE work (
    id TEXT NOT NULL PRIMARY KEY,
    delivery_id TEXT NOT NULL,
    tenant TEXT NOT NULL,
    queue TEXT NOT NULL CHECK (queue IN ('chat', 'text')),
    flow TEXT NOT NULL,
    lane TEXT NOT NULL,
    due_at DOUBLE PRECISION NOT NULL,
    ready BOOLEAN NOT NULL
);
INSERT INTO "work" VALUES('tkt_0663eb084a3332e87f9c7e63','dlv_0663eb0849da511288187cd3','initech','chat','slack:free:initech','',1798710967.785942,1);
INSERT INTO "work" VALUES('tkt_0663eb084ad0b49d2cb1e226','dlv_0663eb084a9668272dce81fb','umbrella','chat','slack:free:umbrella','',1798714567.8490608,0);
INSERT INTO "work" VALUES('tkt_0663eb084b710bcfae04c083','dlv_0663eb084b4effdca30f752f','acme','text','text:free:acme','',1798711064.9151328,0);
INSERT INTO "work" VALUES('tkt_0663eb087c3de1b7e9f79adc','dlv_0663eb087c3dddfe2633e97a','acme','chat','hq:paced:','hq/C0OPS',1798710971.0882142,1);
INSERT INTO "work" VALUES('tkt_0663eb087c9d8e061e3968fe','dlv_0663eb087c9d8bb3b3db092d','acme','chat','hq:paced:','hq/C0OPS',1798710971.112667,1);
INSERT INTO "work" VALUES('tkt_0663eb087cfb001ffbbc0653','dlv_0663eb087cfaf03a53879874','acme','chat','slack:free:acme','',1798710971.1365967,1);
INSERT INTO "work" VALUES('tkt_0663eb087d577590e0265372','dlv_0663eb087d577272203ddbda','acme','chat','slack:free:acme','',1798710971.1603146,1);
INSERT INTO "work" VALUES('tkt_0663eb087db3165dd64caadc','dlv_0663eb087db3123c46933c5d','acme','text','text:free:acme','',1798710971.1837778,1);
INSERT INTO "work" VALUES('tkt_0663eb087e0e5e2cf884ec07','dlv_0663eb087e0e5a55522df9f2','acme','chat','hq:paced:','hq/C0OPS',1798711271.0,0);
INSERT INTO "work" VALUES('tkt_0663eb087e698ed6f6b0e9ee','dlv_0663eb087e698a541e7000d6','acme','chat','hq:paced:','hq/C0OPS',1798797371.0,0);
INSERT INTO "work" VALUES('tkt_0663eb087ec5c776833c3864','dlv_0663eb087ec5c34e35583c71','acme','text','text:free:acme','',1798797371.0,0);
INSERT INTO "work" VALUES('tkt_0663eb088416b56d8c987bbb','dlv_0663eb088416b069f0cdff3a','globex','chat','slack:free:globex','',1798710971.6024704,1);
CREATE UNIQUE INDEX "schema_migration_name" ON "schema_migration" ("name");
CREATE UNIQUE INDEX requests_key ON requests (key, tenant) WHERE key IS NOT NULL;
CREATE INDEX requests_age ON requests (created_at);
CREATE INDEX notices_request ON notices (request_id);
CREATE INDEX notices_recipient ON notices (name, kind, id);
CREATE INDEX notices_inbox ON notices (tenant, name, due_at, id) WHERE in_inbox;
CREATE INDEX notices_topic ON notices (topic_key)
    WHERE topic_key IS NOT NULL AND closed_at IS NULL;
CREATE INDEX deliveries_notice ON deliveries (notice_id);
CREATE INDEX deliveries_status ON deliveries (status, id);
CREATE INDEX deliveries_tenant ON deliveries (tenant, id);
CREATE INDEX deliveries_channel ON deliveries (channel, id);
CREATE INDEX deliveries_reason ON deliveries (reason, id) WHERE reason IS NOT NULL;
CREATE INDEX deliveries_reference ON deliveries (reference) WHERE reference IS NOT NULL;
CREATE INDEX deliveries_check ON deliveries (status, check_at) WHERE check_at IS NOT NULL;
CREATE INDEX deliveries_expiry ON deliveries (expires_at)
    WHERE status = 'queued' AND expires_at IS NOT NULL;
CREATE INDEX deliveries_last_ticket ON deliveries (status, ticket)
    WHERE status = 'failed' AND ticket IS NOT NULL;
CREATE UNIQUE INDEX deliveries_retry ON deliveries (retry_of) WHERE retry_of IS NOT NULL;
CREATE INDEX work_ready ON work (queue, flow, lane, due_at, delivery_id) WHERE ready;
CREATE INDEX work_waiting ON work (queue, due_at, delivery_id) WHERE NOT ready;
CREATE INDEX turns_ending ON turns (queue, free_at) WHERE free_at IS NOT NULL;
CREATE TRIGGER final_status BEFORE UPDATE OF status ON deliveries
        WHEN OLD.status IN ('delivered', 'failed', 'skipped', 'cancelled', 'expired') AND NEW.status <> OLD.status
        BEGIN SELECT RAISE(ABORT, 'a final status cannot change'); END;
CREATE TRIGGER work_travels_insert BEFORE INSERT ON work
            WHEN NOT COALESCE((SELECT channel FROM deliveries WHERE id = NEW.delivery_id), '') IN ('hq', 'slack', 'teams', 'text')
            BEGIN SELECT RAISE(ABORT, 'work needs a delivery on a channel that has a queue'); END;
CREATE TRIGGER work_travels_update BEFORE UPDATE OF delivery_id ON work
            WHEN NOT COALESCE((SELECT channel FROM deliveries WHERE id = NEW.delivery_id), '') IN ('hq', 'slack', 'teams', 'text')
            BEGIN SELECT RAISE(ABORT, 'work needs a delivery on a channel that has a queue'); END;
COMMIT;
